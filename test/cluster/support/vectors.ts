// Reads the answers that real OpenShift API servers gave, and says what of an answer was recorded.
import { isDeepStrictEqual } from 'node:util';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { deepFreeze, type Fields } from '../../support/cluster.js';

export const ROOT = new URL('../../conformance/vectors/', import.meta.url);

export function scenariosIn(file: string): Fields[] {
  const lines = gunzipSync(readFileSync(new URL(file, ROOT)))
    .toString()
    .trim()
    .split('\n');
  return lines.map((line) => deepFreeze(JSON.parse(line)));
}

/** Each value by its path. The server leaves out empty maps and lists, and so does this. */
export function leaves(value: unknown, path = '', found: Fields = {}): Fields {
  if (typeof value === 'object' && value !== null) {
    for (const [key, inner] of Object.entries(value)) leaves(inner, `${path}/${key}`, found);
  } else if (value !== undefined && value !== null) found[path] = value;
  return found;
}

/** What was recorded of an admitted object. */
export function decidedFields({ kind, metadata, spec, ...rest }: Fields): Fields | undefined {
  if (kind === 'SecurityContextConstraints') {
    const names = ['volumes', 'fsGroup', 'supplementalGroups', 'allowPrivilegeEscalation'];
    return Object.fromEntries(names.map((name) => [name, rest[name]]));
  }
  if (kind !== 'Pod') return undefined;
  const containers: Fields = {};
  for (const list of [spec.initContainers, spec.containers, spec.ephemeralContainers])
    for (const { name, securityContext } of list ?? []) containers[name] = securityContext;
  return { annotations: metadata.annotations, securityContext: spec.securityContext, containers };
}

export function podSecurityLabels({ labels = {} }: Fields = {}): Fields {
  const keys = ['enforce', 'warn', 'audit'].map((mode) => `pod-security.kubernetes.io/${mode}`);
  return Object.fromEntries(keys.map((key) => [key, labels[key]]));
}

export const podSecurityWarnings = (warnings: string[]) =>
  warnings.filter((text) => text.startsWith('would violate PodSecurity'));

export const same = (a: unknown, b: unknown) => isDeepStrictEqual(leaves(a), leaves(b));
