// The commands that a container runs when it starts, read from its command line and from the scripts that it names.
import { posix } from 'node:path';
import { isPlainImage } from '../core/base-images.js';
import { isBelow, realPath } from '../core/image.js';
import { valueAt } from '../k8s/field-path.js';
import type { Truth } from '../shell/conditions.js';
import { follow } from '../shell/follow.js';
import type { Invocation } from '../shell/state.js';
import { UNKNOWN } from '../shell/words.js';
import { ACCESS, directoryAbove, isInImage, mayAccess, mountAt, mountsOf, placesOfProgram } from './file-access.js';
import type { Process } from './processes.js';
import { cached } from './simulation.js';

/** The kubelet replaces `$(NAME)` by a variable that the container's `env` has set, and `$$` by `$`. */
function withReferences(text: string, variables: ReadonlyMap<string, string>): string {
  let added = 0;
  return text.replaceAll(/\$\$|\$\((\w+)\)/g, (all, name?: string) => {
    const value = name === undefined ? '$' : (variables.get(name) ?? all);
    // An unknown value stays a command substitution, whose output is unknown too.
    return value.includes(UNKNOWN) || (added += value.length) > 4096 ? all : value;
  });
}

function ownVariablesOf(process: Process): Map<string, string> {
  return cached(process, process, 'variables', () => {
    const variables = new Map<string, string>();
    for (const { name = '', value = '', valueFrom } of process.container.env ?? [])
      variables.set(name, valueFrom ? UNKNOWN : withReferences(value, variables));
    return variables;
  });
}

const isImageKnown = ({ hasImage, image }: Process): boolean => hasImage || isPlainImage(image.base);

export function workdirOf({ container, image }: Process): string | undefined {
  if (container.workingDir) return posix.resolve('/', container.workingDir);
  return image.workdir?.path ?? (isPlainImage(image.base) ? '/' : undefined);
}

/** Why CRI-O adds no entry for the UID to /etc/passwd. Undefined if it does, if none is needed, or if that is unknown. */
export function whyNoPasswdEntry(process: Process): 'missing' | 'empty' | 'writable' | 'mounted' | undefined {
  const { image, uid, isUidAssigned } = process;
  const isNew = (isUidAssigned || image.isComplete) && !image.accounts.some((account) => account.uid === uid);
  if (uid === undefined || !isNew) return undefined;
  if (mountAt(process, '/etc/passwd')) return 'mounted';
  if (image.hasPasswd === false) return 'missing';
  const file = image.files.get(realPath('/etc/passwd', image.links));
  if (file?.text === '') return 'empty';
  return file && file.mode & file.knownBits & (file.uid === uid ? 0o222 : 0o022) ? 'writable' : undefined;
}

/** Without HOME, the runtime takes it from /etc/passwd, where the entry that CRI-O adds has the working directory. */
function homeOf(process: Process): string {
  const { image, uid } = process;
  const account = image.accounts.find((each) => each.uid === uid);
  if (account || !isImageKnown(process) || !(process.isUidAssigned || image.isComplete))
    return account?.home ?? UNKNOWN;
  return whyNoPasswdEntry(process) ? '/' : (workdirOf(process) ?? UNKNOWN);
}

/** The kubelet and the shell set these. */
const ALWAYS_SET = /^(?:HOSTNAME|RANDOM|BASH\w*|PPID|IFS|TERM|KUBERNETES_\w+|\w+_SERVICE_(?:HOST|PORT\w*))$/;

export function variableOf(process: Process, name: string): string | undefined {
  const { container, image, uid } = process;
  const own = ownVariablesOf(process).get(name);
  if (own !== undefined) return own;
  if (/^E?UID$/.test(name)) return uid === undefined ? UNKNOWN : String(uid);
  const isOverridden = Boolean(container.envFrom?.length) && name !== 'PATH' && name !== 'HOME';
  if (isOverridden || ALWAYS_SET.test(name)) return UNKNOWN;
  return image.env.get(name) ?? (name === 'HOME' ? homeOf(process) : undefined);
}

/** The text of a file that a config map of the install provides. */
function mountedText(process: Process, path: string): string | undefined {
  const mount = mountAt(process, path);
  const source = mount?.volume?.['configMap'];
  const [name, items] = [valueAt(source, ['name']), valueAt(source, ['items'])];
  if (!mount || typeof name !== 'string') return undefined;
  const inVolume = posix.join(mount.subPath ?? '', posix.relative(mount.path, path));
  const key: unknown = Array.isArray(items)
    ? valueAt(
        items.find((item) => valueAt(item, ['path']) === inVolume),
        ['key'],
      )
    : inVolume;
  const text = typeof key === 'string' && valueAt(process.configMapNamed(name), ['data', key]);
  return typeof text === 'string' ? text : undefined;
}

function fileTest(process: Process, operator: string, given: string): Truth {
  const { image, container } = process;
  const path = realPath(given, image.links);
  if (!isInImage(process, path)) return undefined;
  const directory = image.directories.get(path);
  const entry = directory ?? (image.isComplete ? image.files.get(path) : undefined);
  if (!entry) {
    // Where the user may write, an earlier command may have made it.
    const [, above] = directoryAbove(image, path) ?? [];
    const isMissing = above?.unlisted === 'none' && mayAccess(process, above, ACCESS.create) === false;
    const holdsMount = container.volumeMounts?.some(({ mountPath = '' }) => isBelow(mountPath, path));
    return isMissing && !holdsMount && /^-[defrswx]$/.test(operator) ? false : undefined;
  }
  if (operator === '-w')
    return !container.securityContext?.readOnlyRootFilesystem && mayAccess(process, entry, ACCESS.write);
  if (operator === '-r') return mayAccess(process, entry, ACCESS.read);
  return operator === '-e' || (operator === '-d' ? Boolean(directory) : operator === '-f' ? !directory : undefined);
}

function followStart(process: Process): Invocation[] {
  const { container, image, commandLine, uid, groups } = process;
  const isOwn = (word: string): boolean => [container.command, container.args].some((list) => list?.includes(word));
  // Arguments alone may be for an entry point that is not known.
  if (!container.command && !isImageKnown(process)) return [];
  return follow(
    commandLine.map((word) =>
      word.includes('$') && isOwn(word) ? withReferences(word, ownVariablesOf(process)) : word,
    ),
    {
      variable: (name) => variableOf(process, name) ?? (isImageKnown(process) || name === 'PATH' ? undefined : UNKNOWN),
      hasAllVariables: image.isComplete,
      cwd: workdirOf(process) ?? `/${UNKNOWN}`,
      uid,
      gid: uid === undefined ? undefined : groups[0],
      fileTest: (operator, path) => fileTest(process, operator, path),
      fileNamed(name, cwd, searchPath) {
        if (!process.hasImage && !mountsOf(process).some(({ volume }) => volume?.['configMap'])) return undefined;
        const path = placesOfProgram(image, name, cwd, searchPath).find(
          (each) => mountAt(process, each) ?? image.files.get(each),
        );
        const text = path && (isInImage(process, path) ? image.files.get(path)?.text : mountedText(process, path));
        return path && text ? { path, text } : undefined;
      },
    },
  );
}

/** Every command that it may run. The first is its command line. */
export const invocationsOf = (process: Process): Invocation[] =>
  cached(process, process, 'invocations', () => followStart(process));

/** The commands that it is sure to run, and whose failure no script provides for. */
export const sureInvocationsOf = (process: Process): Invocation[] =>
  invocationsOf(process).filter(({ isCertain, onFailure }) => isCertain && onFailure !== 'handled');
