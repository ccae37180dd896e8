// The parts of a task, as Ansible writes them.
import type { Place } from '../../core/manifest.js';
import { isRecord } from '../../k8s/object.js';
import type { TextFile } from './files.js';
import type { Context } from './jinja/expression.js';
import { hasJinja } from './jinja/syntax.js';
import { textOf, unknown } from './jinja/values.js';
import { type Fields, fill, type Scope } from './variables.js';

/** Where a task stands. */
export interface Frame extends Scope {
  place: Place;
  /** Where the names of files start from, the nearest first. */
  folders: readonly string[];
  /** Why it is unknown whether the task runs. */
  doubt?: string;
  depth: number;
}

export interface Task {
  /** Without its collection. */
  module: string;
  /** As written. */
  args: unknown;
  fields: Fields;
  frame: Frame;
  context: Context;
}

export interface Visitor {
  entered(file: TextFile): void;
  /** For each task that is not followed here. */
  task(task: Task): void;
  /** For a task or block whose condition is false, with the variables of that. */
  skipped(fields: Fields, place: Place, variables: string[]): void;
  /** For what cannot be followed. */
  lost(place: Place, cause: string): void;
}

export const KEYWORD =
  /^(?:name|when|vars|args|loop|loop_control|with_\w+|register|tags|no_log|ignore_\w+|\w+_when|until|retries|delay|delegate_\w+|become\w*|environment|notify|run_once|check_mode|diff|collections|module_defaults|any_errors_fatal|timeout|throttle|async|poll|connection|rescue|always)$/;

export const listOf = (value: unknown): unknown[] =>
  Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
export const below = (frame: Frame, ...steps: (string | number)[]): Frame => ({
  ...frame,
  place: { document: frame.place.document, path: [...frame.place.path, ...steps] },
});

const FREE_FORM = /\s*(\w+)=(?:"([^"]*)"|'([^']*)'|((?:\{\{[^}]*\}\}|[^\s"'])+))/gy;

/** A module's arguments may also be written as `key=value` words, or under `args`. */
export function argumentsOf(written: unknown, more: unknown): unknown {
  if (typeof written !== 'string') return { ...fieldsOf(more), ...fieldsOf(written) };
  const pairs = [...written.matchAll(FREE_FORM)].map(([, key, ...values]) => [key!, values.join('')] as const);
  return pairs.length > 0 && !written.replace(FREE_FORM, '').trim()
    ? { ...fieldsOf(more), ...Object.fromEntries(pairs) }
    : written;
}

/** What a task's loop goes over; for no loop, nothing. */
export function itemsOf(fields: Fields, context: Context): unknown {
  const key = Object.keys(fields).find((each) => each === 'loop' || each.startsWith('with_'));
  if (!key) return undefined;
  const given = fill(fields[key], context);
  if (key === 'with_dict' && isRecord(given))
    return Object.entries(given).map(([name, value]) => ({ key: name, value }));
  if (!['loop', 'with_list', 'with_items'].includes(key)) return unknown(`${key} is not followed`);
  return Array.isArray(given) && key === 'with_items' ? given.flat() : given;
}

export function factsOf(args: unknown, context: Context): [string, unknown][] {
  return Object.entries(fieldsOf(fill(args, context))).map(([name, value]) => [
    hasJinja(name) ? textOf(fill(name, context)) : name,
    typeof value === 'string' && /^(?:true|false|yes|no)$/i.test(value) ? /^[ty]/i.test(value) : value,
  ]);
}
