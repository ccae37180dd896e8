import { join, posix } from 'node:path';
import { unique } from '../../core/collections.js';
import { isSameImage, repositoryOf } from '../../core/image-name.js';
import { readText } from '../../host/file-text.js';
import { readDocuments } from '../../yaml/read.js';
import type { Project } from '../discovery/project.js';
import { addCommands, type Builds, type GoBuild, type ImageBuild } from './commands.js';
import { addDeclared } from './declared.js';
import { type DockerfileOutline, outlineOf } from './dockerfiles.js';
import { DOCKERFILE, isInFolder } from './names.js';
import { filled, linesOf, variablesIn } from './variables.js';

/** How a project says that its programs and images are built. Nothing in it is run. */
export interface Recipes {
  go: GoBuild[];
  dockerfiles: DockerfileOutline[];
}

const MAX_RECIPE_BYTES = 256 * 1024;
const MAKEFILE = /^(GNU)?[Mm]akefile|\.mk$/;
const SCRIPT = /^(build|release|publish|image|docker)[\w-]*\.sh$/;
const DECLARED = /^(\.?goreleaser.*|\.ko|skaffold|kustomization)\.ya?ml$/;

interface Recipe {
  name: string;
  path: string;
  /** Where its commands run. */
  folder: string;
  text: string;
  lines: string[];
}

async function recipesIn(project: Project): Promise<Recipe[]> {
  const beside = [DOCKERFILE, MAKEFILE, SCRIPT, DECLARED].flatMap((pattern) => project.named(pattern));
  const files = [
    ...[...beside, ...project.dotFiles.filter(({ name }) => DECLARED.test(posix.basename(name)))].map((file) => ({
      ...file,
      folder: posix.dirname(file.name),
    })),
    ...project.roots.flatMap((root) =>
      [
        ...project.filesIn(root, join('.github', 'workflows')),
        ...project.filesIn(root, 'hack').filter(({ name }) => SCRIPT.test(posix.basename(name))),
      ].map((file) => ({ ...file, folder: root.name })),
    ),
  ];
  const recipes: Recipe[] = [];
  for (const file of files) {
    const text = await readText(file.name, file.path, { maxBytes: MAX_RECIPE_BYTES });
    if (typeof text === 'string') recipes.push({ ...file, text, lines: linesOf(text) });
  }
  return recipes;
}

/** Every name of what is built. An alias counts for the nearest builds above it, since `controller` is everyone's name. */
function namesOf(build: ImageBuild, { images, aliases }: Builds): string[] {
  const isNamed = (each: ImageBuild, name: string): boolean => each.images.some((own) => isSameImage(own, name));
  const others = aliases.filter(
    ({ folder, names }) =>
      names.some((name) => isNamed(build, name)) &&
      isInFolder(folder, build.folder) &&
      !images.some(
        (other) =>
          other.folder !== build.folder && isInFolder(other.folder, build.folder) && isInFolder(folder, other.folder),
      ),
  );
  return [...build.images, ...others.flatMap(({ names }) => names)];
}

/** Whether it makes the image that the Dockerfile describes as it stands. */
function isPlainBuild({ target, args = [] }: ImageBuild, { stage, choices }: DockerfileOutline): boolean {
  const isDefault = ([name = '', value]: string[]): boolean => !choices.has(name) || choices.get(name) === value;
  return (target === undefined || target === stage) && args.every((each) => isDefault(each.split(/=(.*)/s)));
}

export async function readRecipes(project: Project): Promise<Recipes> {
  const recipes = await recipesIn(project);
  const builds: Builds = { go: [], images: [], aliases: [] };
  const dockerfiles = new Map<string, DockerfileOutline>();
  const makefiles = recipes.filter(({ name }) => MAKEFILE.test(posix.basename(name)));
  for (const recipe of recipes) {
    const { name, folder, text, lines } = recipe;
    // Makefiles include each other.
    const included = makefiles.includes(recipe)
      ? makefiles.filter((other) => other.folder === folder).slice(0, 20)
      : [];
    const variables = variablesIn([...lines, ...included.flatMap((other) => other.lines)]);
    variables.set('CURDIR', '.').set('PWD', '.');
    const fill = (written: string): string => filled(written, variables);
    for (const line of lines)
      if (/build|bud|set image/i.test(line))
        addCommands(fill(line).replace(/^\s*(RUN|(- )?run:)\s/, ''), name, folder, builds);
    if (DOCKERFILE.test(posix.basename(name))) dockerfiles.set(name, outlineOf(recipe, lines, variables));
    else if (/\.ya?ml$/.test(name) && /^(builds?|dockers\w*|kos|images):|docker\/build-push/m.test(text))
      for (const { value } of readDocuments(name, text).documents) addDeclared(value, name, folder, fill, builds);
  }
  for (const build of builds.images) {
    const dockerfile = build.dockerfiles.map((name) => dockerfiles.get(name)).find(Boolean);
    if (!dockerfile || !isPlainBuild(build, dockerfile)) continue;
    const names = namesOf(build, builds).map((name) => repositoryOf(name).join('/'));
    dockerfile.images = unique([...dockerfile.images, ...names]);
  }
  return { go: builds.go, dockerfiles: [...dockerfiles.values()] };
}
