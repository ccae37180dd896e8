import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { InputError } from '../core/install.js';
import { counted } from '../core/phrases.js';
import { UsageError } from '../core/usage-error.js';
import { contains } from './checked-tree.js';
import { MAX_FILE_BYTES } from './file-text.js';
import { host } from './host.js';
import { undoneIfInterrupted } from './interruption.js';
import { realPathOf } from './paths.js';
import type { Access, Failure, Outcome } from './spawn.js';

const TIME_LIMIT = { variable: 'SCCOUT_RENDER_SECONDS', usual: 120 };
const MOST_SECONDS = 86_400;

export function timeLimitSeconds({ variable, usual } = TIME_LIMIT): number {
  const seconds = Number(process.env[variable] || usual);
  if (seconds > 0 && seconds <= MOST_SECONDS) return seconds;
  throw new UsageError(`${variable} must be a number of seconds, up to ${MOST_SECONDS}`);
}

/** Contents by relative path. */
export type Files = Map<string, string | Uint8Array>;

interface RunOptions {
  /** By default an empty folder. */
  cwd?: string;
  access?: Access;
  input?: string;
  timeLimitMs?: number;
}

/** Runs a program from PATH, without a shell, plugins or a cluster to talk to. Its temporary files end with it. */
export function runProgram(program: string, args: readonly string[], options: RunOptions = {}): Promise<Outcome> {
  const { cwd, access = 'offline', input = '', timeLimitMs = timeLimitSeconds() * 1000 } = options;
  return withFiles(new Map(), (home) =>
    host().exec({ program, args, home, cwd: cwd ?? home, access, input, timeLimitMs, maxBytes: MAX_FILE_BYTES }),
  );
}

/** The words for a run that was cut short. */
export function limitError({ failure }: Failure): Pick<InputError, 'message' | 'help'> | undefined {
  const help = 'look for a loop that does not end, or leave it out with --exclude';
  if (failure === 'timeout') {
    const message = `rendering took more than ${counted(timeLimitSeconds(), 'second')}`;
    return { message, help: `${help}; ${TIME_LIMIT.variable} allows more time` };
  }
  if (failure === 'too-large') return { message: `it renders more than ${MAX_FILE_BYTES / 1024 / 1024} MiB`, help };
  return undefined;
}

const BAD_NAME = new Set<unknown>(['ERR_INVALID_ARG_VALUE', 'ENAMETOOLONG', 'ENOTDIR', 'EISDIR', 'EEXIST']);

/** A program that was just ended may still finish a write. */
const WITH_ALL_IN_IT = { recursive: true, force: true, maxRetries: 3 };

/** Writes the files into a private folder that lasts as long as `use` runs. */
export function withFiles<T>(files: Files, use: (root: string) => Promise<T>): Promise<T> {
  let root = '';
  const write = (): void => {
    try {
      root = realPathOf(mkdtempSync(join(tmpdir(), 'sccout-render-')));
      for (const [name, content] of files) {
        if (!contains(root, join(root, name))) throw Object.assign(new Error(name), { code: 'ERR_INVALID_ARG_VALUE' });
        mkdirSync(dirname(join(root, name)), { recursive: true });
        writeFileSync(join(root, name), content);
      }
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      const isOfName = root && BAD_NAME.has(code);
      const help = isOfName ? 'check the names of the files that it lists' : 'set TMPDIR to a folder with room';
      throw new UsageError(`cannot write a copy to render in ${tmpdir()}${isOfName ? '' : ` (${code})`}; ${help}`);
    }
  };
  return undoneIfInterrupted(
    async () => {
      try {
        write();
        return await use(root);
      } finally {
        // Removing a folder waits for the disk, and other renders should not wait with it.
        if (root) await rm(root, WITH_ALL_IN_IT);
      }
    },
    () => root && rmSync(root, WITH_ALL_IN_IT),
  );
}
