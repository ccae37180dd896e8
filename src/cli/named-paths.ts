import { closeSync, openSync, readSync } from 'node:fs';
import type { Command } from 'commander';
import { realPathOf, statsOf } from '../load/paths.js';
import { UsageError } from '../model/usage-error.js';

/** The flags that name what is read. A baseline is not among them, since a report may well replace it. */
const READING = ['against', 'auditLog', 'cluster', 'config', 'kubeconfig', 'operands', 'values'];
const WRITING = { output: '--output', writeBaseline: '--write-baseline' };

/** How reports, baselines and generated manifests start. */
const RESULT =
  /^(?:\{\s*"(?:schemaVersion|baselineVersion|\$schema)":|# (?:The least |(?:What the|The) manifests lack|Every authenticated))/;

/** A glob such as `*.json` also names the result of an earlier run. */
function isResult(file: string): boolean {
  const head = Buffer.alloc(32);
  try {
    const descriptor = openSync(file, 'r');
    readSync(descriptor, head);
    closeSync(descriptor);
  } catch {
    return false;
  }
  return RESULT.test(head.toString());
}

/** Refuses, before anything is read or written, a URL for a path and a result that would replace its own input. */
export function checkNamedPaths(command: Command): void {
  const flags = command.opts();
  // A bare word may be a verb, a type or a workload.
  const paths = command.args.filter((word) => /[./\\]/.test(word));
  const ofFlags = READING.flatMap((name): unknown => flags[name]).filter((each) => typeof each === 'string');
  // The URL is not echoed: it may hold a password.
  const scheme = [...paths, ...ofFlags].map((input) => /^(https?|oci):\/\//.exec(input)?.[1]).find(Boolean);
  if (scheme) {
    const download = scheme === 'oci' ? '"helm pull"' : 'curl, "git clone" or "helm pull"';
    throw new UsageError(`a URL is not read; download it first with ${download}, and name the file or folder`);
  }
  for (const [name, flag] of Object.entries(WRITING)) {
    const file: unknown = flags[name];
    if (typeof file !== 'string' || !statsOf(file)?.isFile()) continue;
    const real = realPathOf(file);
    const isSame = (path: string): boolean => realPathOf(path) === real;
    if (!ofFlags.some(isSame) && (!paths.some(isSame) || isResult(file))) continue;
    const help = command.name() === 'fix' ? '--write changes it in place' : 'name another file';
    throw new UsageError(`${flag} would overwrite ${file}, which is part of the input; ${help}`);
  }
}
