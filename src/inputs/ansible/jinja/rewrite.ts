// MiniJinja cannot ask for a variable when it needs one, and knows no unknown values. So the variables of an expression
// are looked up first, and each that is unknown becomes a call, which tells whether the result rests on it.
import { BUILT_IN_FILTERS, BUILT_IN_METHODS, CARRYING_FILTERS, FILTERS, METHODS_AS_FILTERS, TESTS } from './filters.js';
import { causeIn, childOf, isUnknown, MAX_LENGTH } from './values.js';

const TOKEN = /"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'|(?<!\.)\d+\.\d+|\w+|[=!<>]=|\/\/|\*\*|\S/g;
const NAME = /^[a-z_]/i;
const KEYWORD = /^(?:and|or|not|in|is|if|else|[Tt]rue|[Ff]alse|[Nn]one)$/;
const INSPECTS = /^(?:and|or|not|in|is|if|[=!<>]=|[<>])$/;
const COLLECTION = /(\|\s*|\bis\s+(?:not\s+)?)(?:ansible|community|kubernetes)\.\w+\.(?=\w)/g;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', '\\': '\\', '"': '"', "'": "'" };

export const LOOKUPS = ['lookup', 'query', 'q'];
/** Starts the name of a keyword argument, since those reach JavaScript as one more map. */
export const KEYWORD_PREFIX = 'keyword__';

export interface Rewritten {
  source: string;
  operands: Record<string, unknown>;
  /** Whether it only moves values around. */
  isCarrying: boolean;
  /** Set if it is not to be evaluated. */
  cause?: string;
}

const isString = (token = ''): boolean => token.length > 1 && /^["']/.test(token);
const isDefault = (token?: string): boolean => token === 'default' || token === 'd';
const tokensOf = (expression: string): string[] => expression.replace(COLLECTION, '$1').match(TOKEN) ?? [];

function isVariable(tokens: readonly string[], at: number): boolean {
  const [token = '', before = '', after = ''] = [tokens[at], tokens[at - 1], tokens[at + 1]];
  const isTest = before === 'is' || (before === 'not' && tokens[at - 2] === 'is');
  return NAME.test(token) && !KEYWORD.test(token) && !isTest && !/^[.|]$/.test(before) && !/^[(=]$/.test(after);
}

/** The constant fields and indexes that follow a variable, and where they end. */
function stepsAfter(tokens: readonly string[], start: number): { steps: (string | number)[]; end: number } {
  const steps: (string | number)[] = [];
  for (let end = start + 1; ;) {
    const [mark, step = '', next] = tokens.slice(end, end + 3);
    const isField = mark === '.' && next !== '(';
    if (!isField && !(mark === '[' && next === ']' && (isString(step) || /^\d+$/.test(step)))) return { steps, end };
    steps.push(isString(step) ? step.slice(1, -1) : /^\d+$/.test(step) ? Number(step) : step);
    end += isField ? 2 : 3;
  }
}

/** What an expression reads, such as `database.size`. */
export function variablesIn(expression: string): string[] {
  const tokens = tokensOf(expression);
  return tokens.flatMap((token, at) =>
    isVariable(tokens, at) ? [token, ...stepsAfter(tokens, at).steps].join('.') : [],
  );
}

/** Why a value may not be handed to the engine where it stands: between the tokens `before` and `after`. */
function obstacle(
  value: unknown,
  name: string,
  before: string[],
  after: string[],
  isCarrying: boolean,
): string | undefined {
  const isFallback = isDefault(before.at(-2)) && before.at(-1) === '(' && /^[,)]$/.test(after[0] ?? '');
  if (value === undefined) {
    const isGuarded = after[0] === 'is' || (after[0] === '|' && isDefault(after[1]));
    return isGuarded || isFallback ? undefined : `${name} has no value`;
  }
  if (isUnknown(value)) {
    const isEntry = before.at(-1) === ':' && /^[,}]$/.test(after[0] ?? '');
    return isCarrying && (isEntry || isFallback) ? undefined : causeIn(value);
  }
  const asksForShape = /^(?:is (?:not )?(?:defined|undefined|none|mapping|iterable|string)|\| length)\b/.test(
    after.join(' '),
  );
  return isCarrying || asksForShape ? undefined : causeIn(value);
}

/** Ansible takes backslashes as they are in the strings of a variable, but not in those of a template file or a condition. */
export function rewrite(expression: string, variable: (name: string) => unknown, keepsBackslashes: boolean): Rewritten {
  const tokens = tokensOf(expression);
  const isCarrying = tokens.every(
    (token, at) => !INSPECTS.test(token) && (tokens[at - 1] !== '|' || CARRYING_FILTERS.has(token)),
  );
  const result: Rewritten = { source: '', operands: {}, isCarrying };
  const parts: string[] = [];
  const callees: string[] = [];
  let length = 0;
  for (let at = 0; at < tokens.length; at++) {
    const [token = '', before, after] = [tokens[at], tokens[at - 1], tokens[at + 1]];
    if (isVariable(tokens, at)) {
      const { steps, end } = stepsAfter(tokens, at);
      const value = steps.reduce(childOf, variable(token));
      const [left, right] = [tokens.slice(Math.max(at - 2, 0), at), tokens.slice(end, end + 3)];
      const cause = obstacle(value, [token, ...steps].join('.'), left, right, isCarrying);
      if (!cause && value !== undefined) result.operands[`_${at}`] = value;
      parts.push(cause ? `_unknown(${JSON.stringify(cause)})` : `_${at}`);
      length += JSON.stringify(value)?.length ?? 0;
      if (length > MAX_LENGTH) return { ...result, cause: 'a value is too large' };
      at = end - 1;
    } else if (isString(token)) {
      const text = token.slice(1, -1);
      parts.push(
        JSON.stringify(keepsBackslashes ? text : text.replace(/\\(.)/g, (all, own: string) => ESCAPES[own] ?? all)),
      );
    } else if (before === '|' && !Object.hasOwn(FILTERS, token) && !BUILT_IN_FILTERS.has(token)) {
      return { ...result, cause: `the filter ${token} is not known` };
    } else if (before === '.' && after === '(' && !BUILT_IN_METHODS.has(token)) {
      if (!METHODS_AS_FILTERS.has(token)) return { ...result, cause: `the method ${token} is not known` };
      parts.splice(-1, 1, '|', METHODS_AS_FILTERS.get(token)!);
    } else if (token.startsWith('*')) {
      // A text or list times a number takes any amount of memory, and no fuel.
      return { ...result, cause: 'products are not worked out' };
    } else {
      if (token === '(') callees.push(before ?? '');
      if (token === ')') callees.pop();
      const callee = callees.at(-1) ?? '';
      const isOurs = Object.hasOwn(FILTERS, callee) || Object.hasOwn(TESTS, callee) || LOOKUPS.includes(callee);
      parts.push(after === '=' && isOurs ? KEYWORD_PREFIX + token : token);
    }
  }
  return { ...result, source: parts.join(' ') };
}
