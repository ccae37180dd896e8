import type { FieldPath } from './field-path.js';
import { isRecord } from './object.js';

/** Whether a text may hold a field that fixes the user or a group of a pod. */
export const MENTIONS_ID = /run_?as_?user|fs_?group|supplemental_?groups/i;

const ID_FIELDS = ['runAsUser', 'fsGroup', 'supplementalGroups'] as const;

/** An ID that a custom resource gives, for its operator to put into a pod. */
export interface FixedId {
  field: (typeof ID_FIELDS)[number];
  id: number;
  path: FieldPath;
}

/** Also under a prefix or in snake case, as in `spiloRunAsUser` or `spilo_fsgroup`. */
function fieldNamed(key: string): FixedId['field'] | undefined {
  const plain = key.replaceAll('_', '').toLowerCase();
  return ID_FIELDS.find((field) => plain.endsWith(field.toLowerCase()));
}

function idOf(value: unknown): number | undefined {
  const id = typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
  return typeof id === 'number' && Number.isInteger(id) && id >= 0 ? id : undefined;
}

const isSwitchedOff = ({ enabled, enable }: Record<string, unknown>): boolean => enabled === false || enable === false;

/** The IDs at any depth of a value, except in parts that are switched off. */
export function fixedIdsIn(value: unknown, path: FieldPath = []): FixedId[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => fixedIdsIn(item, [...path, index]));
  if (!isRecord(value) || isSwitchedOff(value)) return [];
  return Object.entries(value).flatMap(([key, child]): FixedId[] => {
    const field = fieldNamed(key);
    if (!field) return fixedIdsIn(child, [...path, key]);
    const items = Array.isArray(child) ? child.map((item, index) => [item, index] as const) : [[child] as const];
    return items.flatMap(([item, ...index]) => {
      const id = idOf(item);
      return id === undefined ? [] : { field, id, path: [...path, key, ...index] };
    });
  });
}
