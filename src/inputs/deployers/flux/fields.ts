// Flux's objects are not checked against a schema, so a field of the wrong type counts as unset.
import type { UnknownSource } from '../../../core/deployed.js';
import { type Manifest, placeOf } from '../../../core/manifest.js';
import { type FieldPath, valueAt } from '../../../k8s/field-path.js';
import { isRecord } from '../../../k8s/object.js';

/** A part of an object, which knows where it was written. */
export class Part {
  readonly manifest: Manifest;
  readonly path: FieldPath;

  constructor(manifest: Manifest, path: FieldPath = ['spec']) {
    this.manifest = manifest;
    this.path = path;
  }

  get value(): unknown {
    return valueAt(this.manifest.object, this.path);
  }

  get place(): UnknownSource['at'] {
    return placeOf(this.manifest, this.path);
  }

  at(...path: FieldPath): Part {
    return new Part(this.manifest, [...this.path, ...path]);
  }

  text(...path: FieldPath): string | undefined {
    const { value } = this.at(...path);
    return typeof value === 'string' && value ? value : undefined;
  }

  map(...path: FieldPath): Record<string, unknown> | undefined {
    const { value } = this.at(...path);
    return isRecord(value) ? value : undefined;
  }

  isOn(...path: FieldPath): boolean {
    return this.at(...path).value === true;
  }

  items(...path: FieldPath): Part[] {
    const { value } = this.at(...path);
    return Array.isArray(value) ? value.map((_, index) => this.at(...path, index)) : [];
  }

  unknown(reason: string, help: string): UnknownSource {
    return { type: 'unknown', reason, help, at: this.place };
  }
}
