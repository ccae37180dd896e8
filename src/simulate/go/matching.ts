import { posix } from 'node:path';
import { isSameImage, repositoryOf } from '../../core/image-name.js';
import type { MainPackage, SourceOutline } from '../../core/main-package.js';
import { valueAt } from '../../k8s/field-path.js';
import type { Container } from '../../k8s/pod.js';

/** So many programs and images are called this that the name alone shows nothing. */
const COMMON_NAME =
  /^(agent|api|app|cli|cmd|com|controller|controller-manager|docker|github|io|k8s|kube|kubernetes|main|manager|operator|proxy|run|server|sidecar|sigs|webhook)$/;
/** Every scaffolded operator has these. */
const COMMON_SETTING =
  /^((enable-)?leader-elect.*|metrics-.*|health-probe-.*|webhook-.*|zap-.*|log.*|v|config|kubeconfig|namespace|port|debug|(POD|NODE|WATCH|OPERATOR|LOG)_(NAME|NAMESPACE|LEVEL)|NAMESPACE)$/;
const WRAPPER = /^((ba|da|a)?sh|env|tini|dumb-init|catatonit|.*entrypoint.*)$/;
const ROLE_SUFFIX = /-(operator|controller|manager|controller-manager)$/;

export const wordsOf = (container: Container, fields = ['command', 'args']): string[] =>
  fields
    .flatMap((field) => valueAt(container, [field]) ?? [])
    .flatMap((text) => (typeof text === 'string' ? text.split(/[\s;&]+/).filter(Boolean) : []));

/** The names that its own command may run. Arguments count only behind a shell or the like. */
function commandOf(container: Container): string[] {
  const words = wordsOf(container).map((word) => posix.basename(word));
  if (wordsOf(container, ['command']).length === 0) return [];
  return WRAPPER.test(words[0]!) ? words : words.slice(0, 1);
}

/** How many of the flags and environment variables that the container passes are the program's own. */
function settingsKnown(main: MainPackage, container: Container): { flags: number; variables: number; strange: number } {
  const telling = (name: unknown): name is string => typeof name === 'string' && !COMMON_SETTING.test(name);
  const passed = wordsOf(container)
    .map((word) => /^--?([a-z][\w.-]*)/.exec(word)?.[1])
    .filter(telling);
  const env = [valueAt(container, ['env'])]
    .flat()
    .map((entry) => valueAt(entry, ['name']))
    .filter(telling);
  const flags = passed.filter((name) => main.flags.has(name)).length;
  return { flags, variables: env.filter((name) => main.variables.has(name)).length, strange: passed.length - flags };
}

const tokensOf = (parts: readonly string[]): string[] =>
  parts
    .slice(-2)
    .flatMap((part) => (part.includes('.') ? [] : part.toLowerCase().split(/[-_]/)))
    .filter((word) => !COMMON_NAME.test(word));

/** An owner's name differs a little from one site to the next, as `teapot` and `teapotlabs` do. */
const sharesWord = (left: readonly string[], right: readonly string[]): boolean =>
  tokensOf(left).some((a) =>
    tokensOf(right).some((b) => a === b || (Math.min(a.length, b.length) > 4 && (a.startsWith(b) || b.startsWith(a)))),
  );

/** `teapot`, `teapot-operator` and `teapot/operator` all name the module `teapot`. `redis` does not name `redis-operator`. */
function namesModule(names: readonly string[], module: string): boolean {
  const [name = '', owner = ''] = module.toLowerCase().split('/').reverse();
  const own = COMMON_NAME.test(name) ? [`${owner}-${name}`] : [name, `${owner}-${name}`];
  return names.some((each) => own.includes(each) || own.includes(each.replace(ROLE_SUFFIX, '')));
}

function namesOfImage(image: string): string[] {
  const parts = repositoryOf(image);
  return [parts.at(-1)!, parts.slice(-2).join('-')];
}

/** Whether an image is named after a program or its module, and not merely able to run it. */
export function isImageOf({ module, executables }: MainPackage, image: string): boolean {
  const names = namesOfImage(image);
  return namesModule(names, module) || executables.some((name) => names.includes(name) && !COMMON_NAME.test(name));
}

/** Narrows by each test in turn, as long as some pass it. */
function likeliest(
  mains: readonly MainPackage[],
  tests: readonly ((main: MainPackage, all: readonly MainPackage[]) => boolean)[],
): MainPackage | undefined {
  let left = mains;
  for (const test of tests) {
    const passing = left.filter((main) => test(main, left));
    if (passing.length > 0) left = passing;
  }
  return left.length === 1 ? left[0] : undefined;
}

/**
 * The `main` package that a container evidently runs. `place` is the path of its install. Whoever names a source vouches
 * for the names of its executables.
 */
export function mainRunBy(
  { mains, images }: SourceOutline,
  container: Container,
  place: string,
  { isNamed = false } = {},
): MainPackage | undefined {
  const image = typeof container.image === 'string' ? container.image : '';
  const [command, imageNames] = [commandOf(container), namesOfImage(image)];
  const isBuiltFor = (main: MainPackage): boolean => main.images.some((built) => isSameImage(built, image));
  const isOwnImage = images.some((built) => isSameImage(built, image));
  const score = (main: MainPackage): number => {
    const { flags, variables } = settingsKnown(main, container);
    return flags + variables;
  };
  const closeness = ({ home }: MainPackage): number =>
    posix.relative(home, place).startsWith('..') ? -1 : posix.resolve(home).length;
  const best =
    (measure: (main: MainPackage) => number) =>
    (main: MainPackage, all: readonly MainPackage[]): boolean =>
      measure(main) === Math.max(...all.map(measure));
  const seemsOwn = (main: MainPackage): boolean =>
    (isNamed && command.length > 0) ||
    isOwnImage ||
    isBuiltFor(main) ||
    // Kubebuilder's placeholder, and any other that a build replaces.
    /^(controller(:latest)?|[^a-z]*|[^/]*[A-Z$].*)$/.test(image.replace(/(?<=.):.*/, '')) ||
    sharesWord(repositoryOf(image), main.module.split('/')) ||
    score(main) > 0;
  const isCalled =
    (names: readonly string[]) =>
    (main: MainPackage): boolean =>
      main.executables.some((name) => names.includes(name) && (!COMMON_NAME.test(name) || seemsOwn(main)));
  const definesFlags = (main: MainPackage): boolean => {
    const { flags, variables, strange } = settingsKnown(main, container);
    return flags + variables >= 3 && flags > strange && seemsOwn({ ...main, flags: new Set(), variables: new Set() });
  };

  const isOfModule =
    (names: readonly string[]) =>
    (main: MainPackage): boolean =>
      main.isClient && namesModule(names, main.module);
  const isScaffolded = (main: MainPackage): boolean =>
    main.hasManager && !isOwnImage && repositoryOf(image).join() === 'controller';
  const byCommand = [
    isCalled(command),
    isOfModule(command.slice(0, 1)),
    (main: MainPackage): boolean => isBuiltFor(main) && score(main) > 0,
  ];
  const byImage = [isBuiltFor, isCalled(imageNames), isOfModule(imageNames), isScaffolded];
  // An entry point script does what the image is for.
  const runsImage = command.length === 0 || command[0]!.includes('entrypoint');
  const evidence = [...(command.length > 0 ? byCommand : []), ...(runsImage ? byImage : []), definesFlags];
  const candidates = evidence.map((test) => mains.filter(test)).find(({ length }) => length > 0) ?? [];
  return likeliest(candidates, [
    (main): boolean => main.folder.split('/').some((part) => !COMMON_NAME.test(part) && imageNames.includes(part)),
    best(closeness),
    isBuiltFor,
    (main): boolean => namesModule(imageNames, main.module),
    best(score),
    (main): boolean => main.dockerfiles.includes(posix.join(main.home, 'Dockerfile')),
    (main): boolean => main.hasManager,
    (main): boolean => main.dockerfiles.length > 0,
    (main, all): boolean =>
      main.hasManager && best(({ folder }) => (folder === '.' ? 0 : -folder.split('/').length))(main, all),
  ]);
}
