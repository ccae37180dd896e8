import type { Manifest, Place } from '../../core/manifest.js';
import { type FieldPath, valueAt } from '../../k8s/field-path.js';
import { isRecord, type KubeObject } from '../../k8s/object.js';
import { conform } from '../../k8s/shape.js';
import type { Field } from './field.js';

/** The lists whose items a strategic merge matches, and by what. */
const MERGE_KEYS = new Map<unknown, string>([
  ...['containers', 'initContainers', 'volumes', 'env'].map((list) => [list, 'name'] as const),
  ['volumeMounts', 'mountPath'],
]);

/** A pod that is put together from fields of other objects, and remembers where each was written. */
export class PodDraft {
  readonly #object: KubeObject = { apiVersion: 'v1', kind: 'Pod', metadata: {}, spec: {} };
  readonly #moved: { path: FieldPath; to: Place }[] = [];
  readonly #origin: Place;

  /** `origin` holds whatever is not taken from somewhere else. */
  constructor(origin: Field) {
    this.#origin = origin.place;
  }

  get manifest(): Manifest {
    return { object: this.#object, origin: this.#origin, moved: this.#moved.toReversed() };
  }

  get(path: FieldPath): unknown {
    return valueAt(this.#object, path);
  }

  /** Sets a value that the controller makes up, or that it makes of the one that is there. */
  put(path: FieldPath, value: unknown): void {
    let holder: Record<string | number, unknown> = this.#object;
    for (const [index, step] of path.slice(0, -1).entries()) {
      if (!holder[step] || typeof holder[step] !== 'object')
        holder[step] = typeof path[index + 1] === 'number' ? [] : {};
      holder = holder[step] as typeof holder;
    }
    holder[path.at(-1)!] = value;
  }

  /** A field that does not exist still says where it would be written. */
  set(path: FieldPath, field: Field): void {
    this.#moved.push({ path, to: field.place });
    if (field.exists) this.put(path, conform(field.value, undefined).value);
  }

  append(list: FieldPath, field: Field): FieldPath {
    const items = this.get(list);
    const path = [...list, Array.isArray(items) ? items.length : 0];
    this.set(path, field);
    return path;
  }

  /** Rewrites each text below a path. */
  fill(rewrite: (text: string) => string, path: FieldPath = []): void {
    const visit = (holder: unknown): void => {
      if (typeof holder !== 'object' || holder === null) return;
      for (const [key, value] of Object.entries(holder)) {
        if (typeof value === 'string') (holder as Record<string, unknown>)[key] = rewrite(value);
        else visit(value);
      }
    };
    visit(this.get(path));
  }

  /** A strategic merge. What the pod has already stays, unless the field `wins`. */
  merge(path: FieldPath, field: Field, wins = false): void {
    if (!field.exists) return;
    const [present, key] = [this.get(path), MERGE_KEYS.get(path.at(-1))];
    if (isRecord(present) && isRecord(field.value)) {
      for (const name of Object.keys(field.value))
        if (name !== '__proto__') this.merge([...path, name], field.at(name), wins);
    } else if (key && Array.isArray(present)) {
      const indexes = new Map(present.map((item, index) => [valueAt(item, [key]), index]));
      for (const item of field.items()) {
        const index = indexes.get(item.at(key).value);
        if (index === undefined) this.append(path, item);
        else this.merge([...path, index], item, wins);
      }
    } else if (wins || present === undefined) this.set(path, field);
  }
}
