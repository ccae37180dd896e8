import { type Manifest, type Place, placeOf } from '../../core/manifest.js';
import { type FieldPath, valueAt } from '../../k8s/field-path.js';
import { isRecord } from '../../k8s/object.js';
import { EACH } from '../../k8s/workload.js';

/** A step that no document has. A place with it is shown at the field above it, and cannot be edited. */
const UNWRITABLE = '(pod)';

export const isWritable = ({ path }: Place): boolean => !path.includes(UNWRITABLE);

/** A field of an object whose types nothing has checked. It need not exist. */
export class Field {
  readonly manifest: Manifest;
  readonly path: FieldPath;
  readonly value: unknown;

  constructor(manifest: Manifest, path: FieldPath = [], value = valueAt(manifest.object, path)) {
    this.manifest = manifest;
    this.path = path;
    this.value = value;
  }

  get place(): Place {
    return placeOf(this.manifest, this.path);
  }

  get exists(): boolean {
    return this.value !== undefined && this.value !== null && this.value !== '';
  }

  get text(): string | undefined {
    return typeof this.value === 'string' && this.exists ? this.value : undefined;
  }

  at(...steps: FieldPath): Field {
    return new Field(this.manifest, [...this.path, ...steps], valueAt(this.value, steps));
  }

  /** The items of the list at these steps. */
  items(...steps: FieldPath): Field[] {
    const list = this.at(...steps);
    return Array.isArray(list.value) ? list.value.map((_, index) => list.at(index)) : [];
  }

  /** The fields at a path that may go through each item of a list or a map. */
  all(path: FieldPath): Field[] {
    const split = path.indexOf(EACH);
    if (split < 0) return [this.at(...path)];
    const holder = this.at(...path.slice(0, split));
    const items = isRecord(holder.value) ? Object.keys(holder.value).map((key) => holder.at(key)) : holder.items();
    return items.flatMap((item) => item.all(path.slice(split + 1)));
  }

  /** A value that follows from this field, and is not written in it as such. */
  implies(value: unknown): Field {
    return new Field(this.manifest, [...this.path, UNWRITABLE], value);
  }
}

/** The first that exists. If none does, the first says where it would be written. */
export function firstOf(...fields: Field[]): Field {
  return fields.find(({ exists }) => exists) ?? fields[0]!;
}
