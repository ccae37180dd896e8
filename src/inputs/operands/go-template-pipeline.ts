import { clipped } from '../../core/phrases.js';
import { valueAt } from '../../k8s/field-path.js';
import { type Computation, FUNCTIONS } from './go-template-functions.js';
import { type Action, TemplateFault } from './go-template-syntax.js';
import { isTrue, type Lookup, textOf, type Value } from './go-template-values.js';

/** What the program that fills a template adds. */
export interface Dialect {
  functions?: ReadonlyMap<string, Computation>;
  /** Lets `range` run over several items, where no line of the output needs to be traced. */
  repeats?: boolean;
}

export interface Scope extends Dialect {
  /** How much more `range` may run and write. */
  budget: { nodes: number; characters: number };
  lookup: Lookup;
  dot: Value;
  variables: Map<string, Value>;
}

export interface Evaluated {
  value: Value;
  /** The parameters that it read and that are not given. */
  unset: string[];
  /** Those for which the template has a default. */
  defaulted: string[];
}

const MAX_TOKENS = 500;
/** Of one computed value, and of all that a template fills in. */
export const MAX_FILLED = 1_000_000;
export const FILLS_TOO_MUCH = `it fills in more than the limit of ${MAX_FILLED / 1e6} million characters`;

/** Splits at the separators outside parentheses; without a separator, into operands. */
function split(tokens: readonly string[], separator?: string): string[][] {
  const parts: string[][] = separator ? [[]] : [];
  let depth = 0;
  for (const token of tokens) {
    if (depth === 0 && (!separator || token === separator)) parts.push([]);
    if (depth > 0 || token !== separator) parts.at(-1)?.push(token);
    depth += Number(token === '(') - Number(token === ')');
  }
  return parts;
}

class Evaluation {
  readonly #scope: Scope;
  readonly #offset: number;
  readonly unset = new Set<string>();
  readonly defaulted = new Set<string>();

  constructor(scope: Scope, offset: number) {
    this.#scope = scope;
    this.#offset = offset;
  }

  pipeline(tokens: readonly string[]): Value {
    let piped: Value | undefined;
    for (const command of split(tokens, '|')) piped = this.#command(split(command), piped);
    return piped!;
  }

  #refuse(construct: string): never {
    throw new TemplateFault(`${construct} is beyond a simple template`, this.#offset);
  }

  #command([first = [], ...operands]: string[][], piped: Value | undefined): Value {
    const [name = ''] = first;
    if (!/^(?!(?:true|false|nil)$)[a-z_]\w*$/i.test(name)) {
      return operands.length > 0 || piped ? this.#refuse('this form of expression') : this.#operand(first);
    }
    // An operand after the deciding one is never read, so it is not missed either.
    const lazy = [...operands.map((operand) => () => this.#operand(operand)), ...(piped ? [() => piped] : [])];
    if (name !== 'and' && name !== 'or')
      return this.#call(
        name,
        lazy.map((read) => read()),
      );
    let value: Value | undefined;
    for (const read of lazy) if (isTrue((value = read())) === (name === 'or')) break;
    return value ?? this.#refuse(`"${name}" without arguments`);
  }

  #call(name: string, values: Value[]): Value {
    const [first, second] = values;
    if (first && ['deref', 'int', 'int64'].includes(name)) return first;
    if (second && name === 'required') return second;
    if (first && second && name === 'default') {
      const param = second.path?.join('.') ?? '';
      if (this.unset.delete(param)) this.defaulted.add(param);
      return isTrue(second) ? second : first;
    }
    if (first && name === 'index') {
      this.unset.delete(first.path?.join('.') ?? '');
      return this.#field(first, values.slice(1).map(textOf));
    }
    const compute = FUNCTIONS.get(name) ?? this.#scope.functions?.get(name) ?? this.#refuse(`"${clipped(name, 60)}"`);
    const data = compute(...values) ?? this.#refuse(`this use of "${name}"`);
    if (typeof data === 'string' && data.length > MAX_FILLED) throw new TemplateFault(FILLS_TOO_MUCH, this.#offset);
    return { data };
  }

  #field(base: Value, fields: readonly string[]): Value {
    if (!base.path && fields.length === 0) return base;
    if (!base.path) return { data: valueAt(base.data, fields) ?? this.#refuse('a field of a computed value') };
    const value = this.#scope.lookup([...base.path, ...fields]);
    if (value.data === undefined && value.path?.length) this.unset.add(value.path.join('.'));
    return value;
  }

  #operand([token = '', ...rest]: string[]): Value {
    if (token === '(' && rest.at(-1) === ')') return this.pipeline(rest.slice(0, -1));
    if (token === 'true' || token === 'false') return { data: token === 'true' };
    if (token === 'nil') return { data: undefined };
    if (/^-?\d+$/.test(token)) return { data: Number(token) };
    if (token.length > 1 && token.startsWith('`')) return { data: token.slice(1, -1) };
    if (/^"(?:[^\\\p{Cc}]|\\["\\nrt]|\\u[\da-f]{4})*"$/iu.test(token)) return { data: JSON.parse(token) as string };
    const [variable = '', ...fields] = token.split('.');
    const base = token.startsWith('.') ? this.#scope.dot : this.#scope.variables.get(variable);
    return base ? this.#field(base, fields.filter(Boolean)) : this.#refuse('this form of expression');
  }
}

export function evaluate({ tokens, start }: Action, scope: Scope): Evaluated {
  if (tokens.length > MAX_TOKENS) throw new TemplateFault('an action is too long', start);
  const evaluation = new Evaluation(scope, start);
  const value = evaluation.pipeline(tokens);
  return { value, unset: [...evaluation.unset], defaulted: [...evaluation.defaulted] };
}
