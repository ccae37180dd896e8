import type { Manifest } from '../../core/manifest.js';
import { isRecord, type KubeObject } from '../../k8s/object.js';
import { readDocuments } from '../../yaml/read.js';
import type { Transform } from './derived.js';

const SWITCH = 'kustomize.toolkit.fluxcd.io/substitute';
const VARIABLE =
  /\$\$|\$\{([A-Za-z_]\w*)(?:(:?[-=])([^{}]*)|(\^\^|,,)|:(\d+)(?::(\d+))?|(\/\/?)([^/{}]+)\/([^{}]*))?\}/g;

function filledIn(text: string, variables: Readonly<Record<string, string>>): string {
  return text.replaceAll(VARIABLE, (_, ...groups: (string | undefined)[]) => {
    const [name, operator, fallback = '', letterCase, start, length, slashes, from = '', to = ''] = groups;
    if (name === undefined) return '$';
    const value = Object.hasOwn(variables, name) ? variables[name]! : '';
    if (operator) return value || fallback;
    if (letterCase) return letterCase === '^^' ? value.toUpperCase() : value.toLowerCase();
    if (start) return value.slice(Number(start), length ? Number(start) + Number(length) : undefined);
    return slashes ? value[slashes === '/' ? 'replace' : 'replaceAll'](from, () => to) : value;
  });
}

/** Flux puts variables into the YAML that Kustomize prints, where a value that starts with one has no quotes. */
function substituted(value: unknown, variables: Readonly<Record<string, string>>): unknown {
  if (Array.isArray(value)) return value.map((item) => substituted(item, variables));
  if (isRecord(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [filledIn(key, variables), substituted(child, variables)]),
    );
  if (typeof value !== 'string' || !value.includes('$')) return value;
  const text = filledIn(value, variables);
  if (text === value || !value.startsWith('$') || /\n|: | #/.test(value)) return text;
  const read = readDocuments('', `key: ${text}`).documents[0]?.value;
  return isRecord(read) ? read.key : text;
}

/** Puts in the variables of a Flux Kustomization's `postBuild`. One that is not set is empty. */
export function substituting(variables: Readonly<Record<string, string>>): Transform {
  const inOne = (manifest: Manifest): Manifest => {
    const { kind, metadata } = manifest.object;
    const isOff = [metadata.annotations, metadata.labels].some((each) => each?.[SWITCH] === 'disabled');
    if (isOff || kind === 'CustomResourceDefinition') return manifest;
    return { ...manifest, object: substituted(manifest.object, variables) as KubeObject };
  };
  return async (manifests) => manifests.map(inOne);
}
