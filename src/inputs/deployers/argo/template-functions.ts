import { posix } from 'node:path';
import { valueAt } from '../../../k8s/field-path.js';
import { isRecord } from '../../../k8s/object.js';
import { type Computation, onText } from '../../operands/go-template-functions.js';
import { MAX_FILLED } from '../../operands/go-template-pipeline.js';
import { isTrue, textOf, type Value } from '../../operands/go-template-values.js';

/** Makes a name that Kubernetes accepts, as Argo CD's `normalize` does. */
export function normalized(name: string): string {
  const safe = name.toLowerCase().replace(/[^-a-z0-9.]/g, '-');
  return safe.slice(0, 253).replace(/^[-.]+|[-.]+$/g, '');
}

const listIn = (value?: Value): unknown[] | undefined => (Array.isArray(value?.data) ? value.data : undefined);

function joined(parts: readonly string[], separator: string): string | undefined {
  return parts.length * separator.length > MAX_FILLED ? undefined : parts.join(separator);
}

/** The functions that ApplicationSets commonly use, beyond those of every template. */
export const SET_FUNCTIONS = new Map<string, Computation>(
  Object.entries({
    normalize: onText(normalized),
    base: onText((path) => posix.basename(path)),
    dir: onText((path) => posix.dirname(path)),
    replace: onText((old, replacement, text) => joined(text.split(old), replacement)),
    splitList: onText((separator, text) => text.split(separator)),
    // Lists of lists could double in size with each action.
    list: (...values) => (values.some(listIn) ? undefined : values.map(({ data }) => data)),
    join: (separator, list) => {
      const parts = listIn(list)?.map((data) => textOf({ data }));
      return parts && joined(parts, textOf(separator));
    },
    first: (list) => listIn(list)?.[0],
    last: (list) => listIn(list)?.at(-1),
    has: (item, list) => listIn(list)?.includes(item.data) ?? false,
    len: (value) => (value?.data === undefined ? undefined : Object.keys(value.data ?? {}).length),
    ternary: (yes, no, condition) => condition && (isTrue(condition) ? yes : no).data,
    coalesce: (...values) => values.find(isTrue)?.data,
    hasKey: (map, key) => key && isRecord(map.data) && Object.hasOwn(map.data, textOf(key)),
    get: (map, key) => key && (valueAt(map.data, [textOf(key)]) ?? ''),
    dig: (...values) => {
      const [fallback, map] = values.slice(-2);
      return map && (valueAt(map.data, values.slice(0, -2).map(textOf)) ?? fallback?.data);
    },
  } satisfies Record<string, Computation>),
);
