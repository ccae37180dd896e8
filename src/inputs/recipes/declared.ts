import { posix } from 'node:path';
import { type Builds, dockerfilesAt, packageOf } from './commands.js';

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null;
const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});
const itemsOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isFields) : []);

/** Adds what a document of GoReleaser, Skaffold, kustomize or a GitHub workflow says is built. */
export function addDeclared(
  document: unknown,
  file: string,
  folder: string,
  fill: (text: string) => string,
  builds: Builds,
): void {
  const text = (value: unknown): string | undefined => (typeof value === 'string' ? fill(value) : undefined);
  const names = (value: unknown): string[] =>
    [value]
      .flat()
      .flatMap((each) => (typeof each === 'string' ? each.split(/[\n,]/) : []))
      .map((each) => fill(each).trim());
  const addImage = (images: unknown, context: unknown, dockerfile: unknown, target: unknown, args?: unknown): void => {
    const dockerfiles = dockerfilesAt(folder, text(context) ?? '.', text(dockerfile));
    builds.images.push({ folder, images: names(images), dockerfiles, target: text(target), args: names(args) });
  };
  const addGo = ({ dir, main, binary }: Fields, images: unknown): void => {
    const output = text(binary);
    const packages = [packageOf(posix.join(text(dir) ?? '.', text(main) ?? '.'))];
    builds.go.push({
      file,
      folder,
      output: output && posix.basename(output),
      packages,
      tags: [],
      images: names(images),
    });
  };
  const top = fieldsOf(document);

  for (const build of itemsOf(top.builds)) addGo(build, []);
  for (const ko of itemsOf(top.kos)) addGo(ko, ko.repositories ?? ko.repository);
  for (const each of [...itemsOf(top.dockers), ...itemsOf(top.dockers_v2)])
    addImage(each.image_templates ?? each.images, '.', each.dockerfile, undefined);

  for (const { image, context, docker, ko } of itemsOf(fieldsOf(top.build).artifacts)) {
    if (ko) addGo({ dir: context, ...fieldsOf(ko) }, image);
    else {
      const dockerfile = posix.join(text(context) ?? '.', text(fieldsOf(docker).dockerfile) ?? 'Dockerfile');
      addImage(image, context, dockerfile, fieldsOf(docker).target);
    }
  }

  for (const { name, newName } of itemsOf(top.images))
    if (typeof name === 'string' && typeof newName === 'string')
      builds.aliases.push({ folder, names: [name, newName] });

  for (const job of Object.values(fieldsOf(top.jobs))) {
    // The tags of a build are often the output of the step before it.
    let described: unknown;
    for (const { uses, with: given } of itemsOf(fieldsOf(job).steps)) {
      const { images, tags, context, file: dockerfile, target, 'build-args': args } = fieldsOf(given);
      if (text(uses)?.startsWith('docker/metadata-action')) described = images;
      if (text(uses)?.startsWith('docker/build-push-action'))
        addImage(
          typeof tags === 'string' && tags.includes('.outputs.tags') ? described : tags,
          context,
          dockerfile,
          target,
          args,
        );
    }
  }
}
