// What a container's user may do with the files of its image, as the kernel decides it.
import { posix } from 'node:path';
import { type FileRights, type Image, type ImageDirectory, isBelow, realPath } from '../core/image.js';
import type { Volume, WholeContainer } from '../k8s/pod.js';
import type { Truth } from '../shell/conditions.js';
import type { Process } from './processes.js';
import { cached } from './simulation.js';

export const ACCESS = { read: 4, write: 2, search: 1, create: 3 } as const;

/** Only root has the container's capabilities. Undefined where the user is unknown. */
export function hasCapability({ uid, bounding }: Process, name: string): Truth {
  return bounding.has(name) && (uid === undefined ? undefined : uid === 0);
}

/** Whether it has these bits of `ACCESS`. Undefined where a Dockerfile leaves that open. */
export function mayAccess(process: Process, entry: FileRights, bits: number): Truth {
  const { uid, groups, isUidAssigned, image } = process;
  // An owner that is known only by name may be the user that the image or the manifest asks for.
  if (uid === undefined || (!isUidAssigned && entry.uid === undefined)) return undefined;
  if (hasCapability(process, 'DAC_OVERRIDE')) return true;
  const allows = (shift: number): Truth => {
    const [mode, known] = [(entry.mode >> shift) & bits, (entry.knownBits >> shift) & bits];
    return (known & ~mode) === 0 ? (known === bits ? true : undefined) : false;
  };
  if (entry.uid === uid) return allows(6);
  const [asMember, asOther] = [allows(3), allows(0)];
  // A base image may have this user, with a group of the same number.
  const mayBeOwnGroup = entry.gid === uid && !isUidAssigned && !image.isComplete;
  if (entry.gid === undefined || mayBeOwnGroup) return asMember === asOther ? asOther : undefined;
  if (groups.includes(entry.gid)) return asMember;
  // A directory that is handed to one user is hardly ever open to all.
  return asOther ?? (entry.uid === undefined || bits !== ACCESS.create ? undefined : false);
}

export type Mount = NonNullable<WholeContainer['volumeMounts']>[number] & { path: string; volume?: Volume };

export function mountsOf(process: Process): readonly Mount[] {
  const { container, image, pod } = process;
  return cached(process, process, 'mounts', () =>
    (container.volumeMounts ?? []).map((mount) => ({
      ...mount,
      path: realPath(posix.resolve('/', mount.mountPath ?? ''), image.links),
      volume: pod.spec.volumes?.find(({ name }) => name === mount.name),
    })),
  );
}

/** The innermost mount that holds a real path. */
export function mountAt(process: Process, path: string): Mount | undefined {
  return mountsOf(process)
    .filter((mount) => isBelow(path, mount.path))
    .sort((a, b) => b.path.length - a.path.length)[0];
}

/** The runtime mounts these, whatever the image has there. */
const OF_THE_RUNTIME = /^\/(?:dev|proc|sys|run\/secrets)(?:\/|$)/;

/** Whether a real path is the image's own. CRI-O makes a VOLUME that the image lacks, for the container's user. */
export function isInImage(process: Process, path: string): boolean {
  const { volumes, directories } = process.image;
  const isMade = volumes.some((volume) => isBelow(path, volume) && !directories.has(volume));
  return !OF_THE_RUNTIME.test(path) && !mountAt(process, path) && !isMade;
}

const ancestorsOf = (path: string): string[] =>
  path === '/' ? [] : [...ancestorsOf(posix.dirname(path)), posix.dirname(path)];

/** The nearest directory above a path that the image lists. None if what is nearest may be a link. */
export function directoryAbove({ directories, files }: Image, path: string): [string, ImageDirectory] | undefined {
  const nearest = ancestorsOf(path).findLast((each) => directories.has(each) || files.get(each));
  const directory = directories.get(nearest ?? '');
  return nearest !== undefined && directory ? [nearest, directory] : undefined;
}

/** The first directory on the way to a path that the user may not pass through. */
export function closedDirectoryOn(process: Process, path: string): [string, ImageDirectory] | undefined {
  for (const each of ancestorsOf(path)) {
    const directory = process.image.directories.get(each);
    if (directory && isInImage(process, each) && mayAccess(process, directory, ACCESS.search) === false)
      return [each, directory];
  }
  return undefined;
}

/** CRI-O's, for an image that sets none. */
const DEFAULT_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** The real paths at which a program is looked for. */
export function placesOfProgram({ links }: Image, name: string, cwd: string, searchPath = DEFAULT_PATH): string[] {
  const folders = name.includes('/') ? [''] : searchPath.split(':').slice(0, 50);
  return folders.map((folder) => realPath(posix.resolve(cwd, folder, name), links));
}
