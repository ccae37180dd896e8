import type { FieldPath } from '../../../k8s/field-path.js';
import { valueAt } from '../../../k8s/field-path.js';
import { isRecord } from '../../../k8s/object.js';

/** A field of the CSV for which OLM refuses the bundle. */
export interface CsvFault {
  /** By default that the CSV fails. */
  title?: string;
  label: string;
  help: string;
  path: FieldPath;
}

export const STAYS_PENDING = 'the CSV stays Pending';

/** The maps in a list, each with its path. A value of the wrong type is another rule's finding. */
export function entriesAt(root: unknown, path: FieldPath): { entry: Record<string, unknown>; path: FieldPath }[] {
  const list = valueAt(root, path);
  return Array.isArray(list)
    ? list.flatMap((entry, at) => (isRecord(entry) ? { entry, path: [...path, at] } : []))
    : [];
}

export const textsIn = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((each) => typeof each === 'string') : [];
