import { Environment } from 'minijinja-js';
import { type Filter, FILTERS, TESTS } from './filters.js';
import { KEYWORD_PREFIX, LOOKUPS, rewrite } from './rewrite.js';
import { causeIn, isTruthy, isUnknown, MAX_LENGTH, textOf, unknown } from './values.js';

const FUEL = 20_000;

/** What an expression can see. */
export interface Context {
  /** Undefined if there is no such variable. */
  variable: (name: string) => unknown;
  lookup: (plugin: string, terms: unknown[], named: Record<string, unknown>, context: Context) => unknown;
  /** The text of a template that another includes. */
  source: (name: string) => string | undefined;
  /** Counts work, and throws once there was too much. */
  spend: (steps: number) => void;
}

interface Evaluation {
  context: Context;
  isCarrying: boolean;
  /** Set once the result rests on something unknown. */
  cause?: string;
}

/** A lookup evaluates further expressions, so there may be several. */
let evaluations: Evaluation[] = [];
/** One for each depth, since the engine refuses a second expression while it is in the first. */
let environments: Environment[] = [];

/** The engine gives maps as Maps, and none as undefined. */
function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (!(value instanceof Map)) return typeof value === 'bigint' ? Number(value) : (value ?? null);
  return Object.fromEntries([...(value as Map<unknown, unknown>)].map(([key, item]) => [textOf(key), plain(item)]));
}

/** An exception that passes through the engine breaks it, so a failure is only noted. */
function callback(what: string, filter: Filter): (...given: unknown[]) => unknown {
  return (...given) => {
    const evaluation = evaluations.at(-1)!;
    const keys = given.at(-1) instanceof Map ? [...(given.at(-1) as Map<unknown, unknown>).keys()] : [];
    const named = textOf(keys[0]).startsWith(KEYWORD_PREFIX) ? Object.entries(plain(given.pop()) as object) : [];
    if (evaluation.cause) return '';
    try {
      const result = filter(
        given.map(plain),
        Object.fromEntries(named.map(([key, value]) => [key.slice(KEYWORD_PREFIX.length), value])),
      );
      if (JSON.stringify(result ?? null).length > MAX_LENGTH) evaluation.cause = 'a value is too large';
      else if (isUnknown(result) || !evaluation.isCarrying) evaluation.cause ??= causeIn(result);
      return evaluation.cause ? '' : result;
    } catch {
      evaluation.cause ??= `${what} fails`;
      return '';
    }
  };
}

function newEnvironment(): Environment {
  const made = new Environment();
  made.enablePyCompat();
  made.undefinedBehavior = 'chainable';
  made.fuel = FUEL;
  for (const [name, filter] of Object.entries(FILTERS)) made.addFilter(name, callback(`the filter ${name}`, filter));
  for (const [name, test] of Object.entries(TESTS)) made.addTest(name, callback(`the test ${name}`, test));
  for (const name of LOOKUPS) {
    const lookUp: Filter = ([plugin, ...terms], named) => {
      const { context } = evaluations.at(-1)!;
      const found = context.lookup(textOf(plugin), terms, named, context);
      return name === 'lookup' || isUnknown(found) ? found : [found];
    };
    made.addGlobal(name, callback('a lookup', lookUp));
  }
  made.addGlobal(
    '_unknown',
    callback('', ([cause]) => unknown(textOf(cause))),
  );
  return made;
}

/** The value of a Jinja expression, which may be unknown or have unknown parts. */
export function evaluate(expression: string, context: Context, { keepsBackslashes = false } = {}): unknown {
  const { source, operands, isCarrying, cause } = rewrite(expression, context.variable, keepsBackslashes);
  if (cause) return unknown(cause);
  if (Object.hasOwn(operands, source)) return operands[source];
  const evaluation: Evaluation = { context, isCarrying };
  const outer = evaluations;
  evaluations = [...outer, evaluation];
  try {
    const environment = (environments[outer.length] ??= newEnvironment());
    // Outside the engine, undefined cannot be told from none.
    const value: unknown = environment.evalExpr(source, operands);
    if (evaluation.cause) return unknown(evaluation.cause);
    if (value !== undefined) return plain(value);
    if (environment.evalExpr(`(${source}) is defined`, operands)) return null;
    return / if /.test(source) && !/ else /.test(source) ? '' : unknown('an expression has no value');
  } catch (error) {
    // A panic leaves the environment in use for ever.
    if (error instanceof Error && error.name === 'RuntimeError') environments.splice(outer.length);
    return unknown(evaluation.cause ?? 'an expression cannot be evaluated');
  } finally {
    evaluations = outer;
  }
}

/** Whether a condition holds; if that is unknown, why. */
export function decide(condition: string, context: Context): boolean | string {
  const value = evaluate(condition, context);
  return (typeof value === 'string' ? causeIn(value) : undefined) ?? isTruthy(value);
}

/** For after an evaluation was cut short, which leaves the engine in use. */
export function resetEngine(): void {
  [evaluations, environments] = [[], []];
}
