import type { OnProgress } from './progress.js';

/** From here on, a run is long enough for V8's optimising compiler to matter. */
const MANY_FILES = 200;

/**
 * Judging runs much code, each piece of it briefly. Inlining makes V8 compile that code many times over, and before
 * Node 24 no quicker compiler bridges the wait. Any changed flag voids cached bytecode, so this is set late and put back.
 */
export async function withoutInlining<T>(
  onProgress: OnProgress | undefined,
  job: (onProgress: OnProgress | undefined) => Promise<T>,
): Promise<T> {
  if (Number.parseInt(process.versions.node) >= 24) return job(onProgress);
  const setFlag = (flag: string): void => process.getBuiltinModule('node:v8').setFlagsFromString(flag);
  let isSet = false;
  try {
    return await job((done, total, file) => {
      if (!isSet && (isSet = total >= MANY_FILES)) setFlag('--no-turbo-inlining');
      onProgress?.(done, total, file);
    });
  } finally {
    if (isSet) setFlag('--turbo-inlining');
  }
}
