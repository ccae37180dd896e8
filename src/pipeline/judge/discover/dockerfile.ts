import { posix } from 'node:path';
import { memoize, unique, uniqueBy } from '../../../core/collections.js';
import type { Image, NamedImage } from '../../../core/image.js';
import { isSameImage } from '../../../core/image-name.js';
import type { InputError } from '../../../core/install.js';
import type { OutlinedSource } from '../../../core/main-package.js';
import type { DockerfileOutline } from '../../../inputs/recipes/dockerfiles.js';
import { DOCKERFILE, isInFolder } from '../../../inputs/recipes/names.js';
import { type Container, containersOf } from '../../../k8s/pod.js';
import { isImageOf, mainRunBy } from '../../../simulate/go/matching.js';
import { imageFor } from '../../../simulate/processes.js';
import type { Finder } from './finder.js';

const PLAIN = /(^|\/)(Docker|Container)file$/;

const imageOf = memoize(async ({ name }: DockerfileOutline): Promise<Image | InputError> =>
  (await import('../../../inputs/image/images.js')).loadImage(name),
);

/** Those that a recipe builds the image from, or else those that run the container's program. */
function candidatesFor(
  container: Container,
  dockerfiles: readonly DockerfileOutline[],
  source: OutlinedSource | undefined,
  place: string,
): DockerfileOutline[] {
  const image = container.image ?? '';
  const built = dockerfiles.filter(({ images }) => images.some((each) => isSameImage(each, image)));
  const main = source && mainRunBy(source, container, place);
  if (built.length > 0 || !main || !isImageOf(main, image)) return built;
  return dockerfiles.filter(({ name }) => main.dockerfiles.some((own) => posix.relative(own, name) === ''));
}

/** Of several, the variant that the tag names, as `1.0-ubi` does `Dockerfile.ubi`; or else the plain one; near the install. */
function chosen(candidates: readonly DockerfileOutline[], image: string, place: string): DockerfileOutline | undefined {
  const words = /:([^/:@]+)(@|$)/.exec(image)?.[1]?.split('-').slice(1) ?? [];
  const variants = candidates.filter(({ name }) =>
    posix
      .basename(name)
      .split(/[._-]/)
      .some((part) => words.includes(part)),
  );
  const left =
    [variants, candidates.filter(({ name }) => PLAIN.test(name)), candidates].find(({ length }) => length > 0) ?? [];
  if (left.length <= 1) return left[0];
  const [nearest, next] = left
    .filter(({ name }) => isInFolder(place, posix.dirname(name)))
    .sort((a, b) => posix.dirname(b.path).length - posix.dirname(a.path).length);
  return nearest && (!next || posix.dirname(next.name) !== posix.dirname(nearest.name)) ? nearest : undefined;
}

/** Stands in for `--image`, where the project says which Dockerfile a container's image is built from. */
export const dockerfileFinder: Finder = {
  async find({ expanded: { settings, install }, distinctSimulations }, project, { pull, forRights }) {
    if (pull || forRights || project.named(DOCKERFILE).length === 0) return undefined;
    const given = settings.images ?? [];
    const containers = distinctSimulations
      .at(-1)!
      .workloads.flatMap(({ pod }) => containersOf(pod.object.spec).map(({ container }) => container))
      .filter((container) => container.image && typeof container.image === 'string' && !imageFor(given, container));
    if (containers.length === 0) return undefined;
    const { dockerfiles } = await project.once((await import('../../../inputs/recipes/recipes.js')).readRecipes);
    const [images, problems] = [[] as NamedImage[], [] as InputError[]];
    for (const container of containers) {
      const name = container.image!;
      const dockerfile = chosen(
        candidatesFor(container, dockerfiles, settings.source, install.name),
        name,
        install.name,
      );
      const image = dockerfile && (await imageOf(dockerfile));
      if (image && 'message' in image) problems.push(image);
      else if (image) images.push({ name, image, isFound: true });
    }
    return {
      settings: images.length > 0 ? { images: [...given, ...uniqueBy(images, ({ name }) => name)] } : undefined,
      used: unique(images.map(({ image }) => image.file)),
      unjudged: problems.map(({ file, line, message, help }) => ({ file, line, reason: message, help, holds: 'pods' })),
    };
  },
};
