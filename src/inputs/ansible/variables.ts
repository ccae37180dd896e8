import { unique } from '../../core/collections.js';
import { sameValue } from '../../core/equal.js';
import { isRecord } from '../../k8s/object.js';
import { FILTERS } from './jinja/filters.js';
import type { Context } from './jinja/expression.js';
import { hasJinja } from './jinja/syntax.js';
import { renderTemplate } from './jinja/template.js';
import { childOf, mapValues, MAX_LENGTH, OMIT, unknown } from './jinja/values.js';

export type Fields = Record<string, unknown>;

/** The variables that are written around a task. Within each list, the first to have a name gives its value. */
export interface Scope {
  /** The parameters of includes and roles, which win over facts. */
  parameters: readonly Fields[];
  /** Those of tasks, blocks, roles and plays. */
  written: readonly Fields[];
  /** Those of the task's own role. */
  defaults?: readonly Fields[];
  /** Values that need no filling in, such as a loop's item. */
  given: Fields;
}

const MAX_STEPS = 500_000;

export class TooMuchWork extends Error {}

/** Ansible makes a list, map or boolean of text that reads as one. */
function asLiteral(text: string): unknown {
  if (text === 'True' || text === 'False') return text === 'True';
  try {
    return /^[[{]/.test(text) ? FILTERS.from_yaml!([text.replace(/(?<=[:,[] ?)None(?=[,\]}])/g, 'null')], {}) : text;
  } catch {
    return text;
  }
}

function fillText(text: string, context: Context): unknown {
  const { text: filled, values, gaps, fault } = renderTemplate(text, context, false);
  const cause = (fault ?? gaps[0])?.cause;
  if (cause) return unknown(cause);
  return values.length === 1 && /^\{\{(?:(?!\{[{%])[^])*\}\}\n?$/.test(text) ? values[0] : asLiteral(filled);
}

/** Fills in every string within a value. */
export function fill(value: unknown, context: Context): unknown {
  if (typeof value === 'string') return hasJinja(value) ? fillText(value, context) : value;
  if (Array.isArray(value)) return value.map((item) => fill(item, context));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, fill(item, context)] as const);
  return Object.fromEntries(entries.filter(([, item]) => item !== OMIT));
}

/** What is known of a value that is one of two. */
function either(a: unknown, b: unknown, cause: string): unknown {
  if (sameValue(a, b)) return a;
  if (!isRecord(a) || !isRecord(b)) return unknown(cause);
  return mapValues({ ...a, ...b }, (_, key) => either(childOf(a, key), childOf(b, key), cause));
}

/** The variables of one run of a playbook, in Ansible's order of precedence. */
export class Variables {
  /** The innermost first: tasks that may not run have facts of their own. */
  readonly #facts = [new Map<string, unknown>()];
  readonly #filling = new Set<string>();
  readonly #extra: Fields;
  #steps = 0;
  /** From `include_vars`. */
  readonly included: Fields[] = [];
  #roleVars: Fields[] = [];
  #roleDefaults: Fields[] = [];

  constructor(extra: Fields) {
    this.#extra = { ...extra, omit: OMIT };
  }

  /** Counts work, so that no input keeps a run from ending. */
  spend(steps = 1): void {
    if ((this.#steps += steps) > MAX_STEPS) throw new TooMuchWork();
  }

  get(name: string, scope: Scope, context: Context): unknown {
    this.spend();
    const has = (fields: Fields): boolean => Object.hasOwn(fields, name);
    if (has(scope.given)) return scope.given[name];
    const above = [this.#extra, ...scope.parameters].find(has);
    const facts = above ? undefined : this.#facts.find((each) => each.has(name));
    if (facts) return facts.get(name);
    const holder =
      above ??
      [...this.included, ...scope.written, ...this.#roleVars, ...(scope.defaults ?? []), ...this.#roleDefaults].find(
        has,
      );
    if (!holder)
      return /^(?:ansible_|hostvars$|vars$)/.test(name) ? unknown(`${name} is known only at run time`) : undefined;
    if (this.#filling.has(name)) return unknown(`${name} is defined by itself`);
    this.#filling.add(name);
    try {
      const value = fill(holder[name], context);
      return JSON.stringify(value ?? null).length > MAX_LENGTH ? unknown(`${name} is too large`) : value;
    } finally {
      this.#filling.delete(name);
    }
  }

  /** Lets the tasks of other roles see a role's variables. */
  share(vars: readonly Fields[], defaults: readonly Fields[]): void {
    this.#roleVars = unique([...vars, ...this.#roleVars]);
    this.#roleDefaults = unique([...defaults, ...this.#roleDefaults]);
  }

  setFact(name: string, value: unknown): void {
    this.#facts[0]!.set(name, value);
  }

  /** Follows tasks that may not run. What they set holds among them, and is unknown afterwards. */
  perhaps(follow: () => void, cause: string, context: Context): void {
    this.#facts.unshift(new Map());
    follow();
    for (const [name, value] of this.#facts.shift()!) this.setFact(name, either(context.variable(name), value, cause));
  }
}
