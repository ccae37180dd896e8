import { AsyncLocalStorage } from 'node:async_hooks';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { ensure } from '../../core/collections.js';
import type { InputError } from '../../core/install.js';
import { type Files, runProgram, withFiles } from '../../host/programs.js';
import type { Access, Failure, Outcome } from '../../host/spawn.js';

const PROGRAMS = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
  ['oc', 'kustomize'],
] as const;

const builds = new AsyncLocalStorage<Map<string, Promise<Outcome>>>();

/** Within the job, the same files are built only once. Several clusters often install one kustomization. */
export const reusingBuilds = <T>(job: () => T): T => builds.run(new Map(), job);

/** Builds a folder of these files. Kustomize's own rule stays in force, that a kustomization reads only from its folder. */
export function runKustomize(files: Files, folder: string, flags: readonly string[], access: Access): Promise<Outcome> {
  const known = builds.getStore();
  if (!known) return build(files, folder, flags, access);
  const digest = createHash('sha256').update(JSON.stringify([folder, flags, access]));
  for (const [path, content] of files) digest.update(`${path}\0${Buffer.byteLength(content)}\0`).update(content);
  return ensure(known, digest.digest('hex'), () => build(files, folder, flags, access));
}

function build(files: Files, folder: string, flags: readonly string[], access: Access): Promise<Outcome> {
  return withFiles(files, async (root) => {
    for (const [program, command] of PROGRAMS) {
      const outcome = await runProgram(program, [command, ...flags, '.'], { cwd: join(root, folder), access });
      if (!('failure' in outcome) || outcome.failure !== 'missing') return outcome;
    }
    return { failure: 'missing', stderr: '' };
  });
}

export type ErrorText = Pick<InputError, 'message' | 'help'>;

/** It has an `errorText` if Kustomize was not even started. */
export interface BuildFailure extends Failure {
  errorText?: ErrorText;
}

export const BUILD_IT_YOURSELF = 'build it yourself, and pipe the result to "sccout check -"';

/** Ends the making of a kustomization's copy, from however deep in its layers. */
export class Refusal extends Error {
  readonly failure: BuildFailure;

  constructor(cause: ErrorText | Failure) {
    super('the kustomization cannot be rendered');
    this.failure =
      'failure' in cause
        ? cause
        : { failure: 'error', stderr: '', errorText: { message: cause.message, help: cause.help } };
  }
}
