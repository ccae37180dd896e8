import type { SourcePosition } from './manifest.js';

/** The owner and mode of a file or directory. */
export interface FileRights {
  /** Unset where a Dockerfile does not tell, as for a name that its base image defines. */
  uid?: number;
  gid?: number;
  /** The bits that are known to be set, and those that are known at all. */
  mode: number;
  knownBits: number;
  at?: SourcePosition;
}

export interface ImageDirectory extends FileRights {
  /** Whether it is certain to hold nothing. */
  isEmpty: boolean;
  /** What is known of the entries below it that the image does not list: there are none, or they are no more open than it. */
  unlisted: 'none' | 'alike' | 'unknown';
}

export interface ImageFile extends FileRights {
  /** Kept only for shell scripts, /etc/passwd and /etc/group. */
  text?: string;
}

export interface CapableFile {
  path: string;
  /** Without the `CAP_` prefix. */
  capabilities: string[];
  /** With the effective bit, the kernel refuses to run the file unless it can give all of them. */
  isEffective: boolean;
  at?: SourcePosition;
}

export interface ImageAccount {
  name: string;
  uid?: number;
  gid?: number;
  /** Those that /etc/group lists it in. */
  groups: number[];
  home?: string;
}

/** What an image needs and offers. A Dockerfile tells only part of it: what is unset is then unknown. */
export interface Image {
  file: string;
  /** False for a Dockerfile that starts from another image. */
  isComplete: boolean;
  /** The image that a Dockerfile starts from or, for one that was not given, its own name. */
  base?: string;
  /** Empty for root. */
  user?: { value: string; at?: SourcePosition };
  /** The last FROM of a Dockerfile, for findings on what it does not say. */
  start?: SourcePosition;
  entrypoint: string[];
  command: string[];
  env: ReadonlyMap<string, string>;
  /** Unset where it is left to a base image that is unknown. */
  workdir?: { path: string; at?: SourcePosition };
  volumes: string[];
  ports: { port: number; at?: SourcePosition }[];
  accounts: ImageAccount[];
  hasPasswd?: boolean;
  directories: ReadonlyMap<string, ImageDirectory>;
  files: Pick<ReadonlyMap<string, ImageFile>, 'get'>;
  /** The logs, locks and other such files that its build has left. */
  leftovers: string[];
  /** Symbolic links, each with its target as an absolute path. */
  links: ReadonlyMap<string, string>;
  /** The directories that it was evidently built to write to, and what shows that. */
  writes: { path: string; reason: string }[];
  capableFiles: CapableFile[];
}

/** An image, and the containers that it is for: all of them, without a name. */
export interface NamedImage {
  name?: string;
  image: Image;
  /** Then the name is its reference, to the letter. */
  isPulled?: true;
  /** Set for a Dockerfile that nobody named. Its name is a reference too. */
  isFound?: true;
}

/** In the order of their numbers. */
export const CAPABILITIES: readonly string[] =
  `CHOWN DAC_OVERRIDE DAC_READ_SEARCH FOWNER FSETID KILL SETGID SETUID SETPCAP
  LINUX_IMMUTABLE NET_BIND_SERVICE NET_BROADCAST NET_ADMIN NET_RAW IPC_LOCK IPC_OWNER SYS_MODULE SYS_RAWIO SYS_CHROOT
  SYS_PTRACE SYS_PACCT SYS_ADMIN SYS_BOOT SYS_NICE SYS_RESOURCE SYS_TIME SYS_TTY_CONFIG MKNOD LEASE AUDIT_WRITE
  AUDIT_CONTROL SETFCAP MAC_OVERRIDE MAC_ADMIN SYSLOG WAKE_ALARM BLOCK_SUSPEND AUDIT_READ PERFMON BPF
  CHECKPOINT_RESTORE`.split(/\s+/);

export function isBelow(path: string, directory: string): boolean {
  return path === directory || path.startsWith(directory.endsWith('/') ? directory : `${directory}/`);
}

const MAX_LINK_HOPS = 40;

/** An absolute path with its symbolic links followed, as the runtime does for a mount. */
export function realPath(path: string, links: Image['links'], hops = 0): string {
  const names = path.split('/').filter(Boolean);
  let real = '';
  for (const [index, name] of names.entries()) {
    const target = links.get((real += `/${name}`));
    if (target !== undefined && hops < MAX_LINK_HOPS)
      return realPath([target, ...names.slice(index + 1)].join('/'), links, hops + 1);
  }
  return real || '/';
}

/** Whether a file's name says that a program writes it while it runs. */
export const isRuntimeFile = (name: string): boolean => /.\.(log|pid|sqlite3?)$/.test(name);

/** Whether a directory's name says that it is for data, and not for a program. */
export function isDataPath(path: string): boolean {
  return /^\/(var\/(?!www(\/|$))|run\/)[^/]|\/(\.?cache|data|db|logs?|run|spool|state|storage|te?mp|uploads?|work)$/.test(
    path,
  );
}
