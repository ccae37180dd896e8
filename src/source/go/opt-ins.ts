import { type GoFile, operatorOf, type Syntax, textOf } from './syntax.js';

const SPEC_FIELD = /^\*?[\w.()]*\b[sS]pec\.[\w.]+(\(\))?$/;
const ZERO = /^(nil|""|0|false)$/;
const CONSTANT = /^("[^"]+"|true|(\w+\.)?[A-Z]\w*)$/;
/** A switch of such a name that is set turns something off. */
const TURNS_OFF = /\.(Disable|Skip|No[A-Z]|Pause|Suspend)\w*$/;

/** `field == value`, or `field != value`, if it holds only once the field of a resource's spec is set. */
export function comparedOptIn(field: string, isEqual: boolean, value: string): string | undefined {
  const isSet = ZERO.test(value) ? !isEqual : isEqual && CONSTANT.test(value);
  return isSet && SPEC_FIELD.test(field.replace(/^len\((.*)\)$/, '$1'))
    ? `${field} ${isEqual ? '==' : '!='} ${value}`
    : undefined;
}

/** What a resource must ask for, if a test is to come out this way. */
export function optInOf(unit: GoFile, test: Syntax, outcome: boolean, depth = 0): string | undefined {
  const [left, right] = test.children;
  if (depth > 20) return undefined;
  const of = (node: Syntax | undefined, wanted = outcome): string | undefined =>
    node && optInOf(unit, node, wanted, depth + 1);
  if (test.type === 'parenthesized_expression') return of(left);
  if (test.type === 'unary_expression' && unit.text[test.start] === '!') return of(left, !outcome);
  if (test.type !== 'binary_expression') {
    const text = outcome ? textOf(unit, test) : '';
    return SPEC_FIELD.test(text) && !TURNS_OFF.test(text) ? text : undefined;
  }
  const operator = operatorOf(unit, test);
  if (operator === '&&' || operator === '||') {
    const [first, second] = [of(left), of(right)];
    return (operator === '&&') === outcome ? (second ?? first) : first && second && `(${first} || ${second})`;
  }
  const value = textOf(unit, right);
  const isComparison = operator === '==' || operator === '!=' || (operator === '>' && value === '0');
  return isComparison ? comparedOptIn(textOf(unit, left), (operator === '==') === outcome, value) : undefined;
}
