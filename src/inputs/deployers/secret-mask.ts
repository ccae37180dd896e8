// A chart may render a Secret's value into any object, and Kustomize reads its objects from a temporary file.
import type { ValuesLayer } from '../../core/deployed.js';
import { isRecord } from '../../k8s/object.js';
import { leavesOf } from '../parsing/rendered.js';

/** Patches find their targets and list items by these. */
const IDENTIFYING = new Set(['apiVersion', 'kind', 'name', 'namespace', 'labels', 'image', 'mountPath', 'protocol']);

export function secretsOf(layers: readonly ValuesLayer[]): string[] {
  return layers
    .flatMap((layer) =>
      layer.type !== 'file' && layer.isSecret ? (layer.type === 'set' ? layer.value : layer.values) : [],
    )
    .flatMap((values) => [...leavesOf(values)])
    .flatMap(({ value }) => (typeof value === 'boolean' ? [] : String(value)))
    .filter((secret) => secret.trim() !== '');
}

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, IDENTIFYING.has(key) ? field : mapStrings(field, change)]),
  );
}

/** Puts a token in the place of each string that holds one of the secrets, and later the string back. */
export class SecretMask {
  readonly #secrets: readonly string[];
  readonly #hidden = new Map<string, string>();

  constructor(secrets: readonly string[]) {
    this.#secrets = secrets;
  }

  hide<T>(value: T): T {
    return mapStrings(value, (text) => {
      if (!this.#secrets.some((secret) => text.includes(secret))) return text;
      const token = `sccout-withheld-${this.#hidden.size}`;
      this.#hidden.set(token, text);
      return token;
    }) as T;
  }

  restore<T>(value: T): T {
    return mapStrings(value, (text) => this.#hidden.get(text) ?? text) as T;
  }
}
