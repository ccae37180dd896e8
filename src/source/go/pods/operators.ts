import { namesOpenShift } from '../platform.js';
import { LONGEST_STRING } from '../values.js';
import { mapOptions, optionsOf, scalar, type Term, UNKNOWN } from './terms.js';

export function truthOf(term: Term): boolean | undefined {
  const [first, ...others] = optionsOf(term).map((option) => {
    if (option.is === 'unknown') return option.isOpenShift;
    return option.is === 'zero' ? false : option.is === 'scalar' ? option.value === true : undefined;
  });
  return others.every((other) => other === first) ? first : undefined;
}

export const fromTruth = (truth: boolean | undefined, from?: string): Term =>
  truth === undefined ? UNKNOWN : scalar(truth, from);

/** What the code finds out about its cluster is taken to say OpenShift. */
function equalsUnknown({ isOpenShift }: Term & { is: 'unknown' }, other: Term): boolean | undefined {
  if (other.is === 'scalar' && typeof other.value === 'boolean')
    return isOpenShift === undefined ? undefined : isOpenShift === other.value;
  if (isOpenShift && other.is === 'scalar' && other.value === '') return false;
  const name = other.is === 'scalar' ? String(other.value) : other.is === 'unknown' ? other.name : undefined;
  return name !== undefined && namesOpenShift(name) ? true : undefined;
}

export function equals(a: Term, b: Term): boolean | undefined {
  if (a.is === 'unknown' || b.is === 'unknown')
    return (
      (a.is === 'unknown' ? equalsUnknown(a, b) : undefined) ?? (b.is === 'unknown' ? equalsUnknown(b, a) : undefined)
    );
  if (a.is === 'scalar' && b.is === 'scalar') return a.value === b.value;
  if (a.is !== 'zero') return b.is === 'zero' ? equals(b, a) : undefined;
  if (b.is === 'struct') return b.fields.size === 0 && !b.isOpen && a.type ? true : a.type ? undefined : false;
  if (b.is === 'list') return b.items.some(({ isMaybe }) => !isMaybe) ? false : undefined;
  return b.is === 'zero' || (b.is === 'scalar' && !b.value);
}

const ON_NUMBERS: Readonly<Record<string, (a: number, b: number) => number | boolean>> = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
};

function applyOnce(operator: string, a: Term, b: Term): Term {
  const from = a.from ?? b.from;
  if (operator === '==' || operator === '!=') {
    const isEqual = equals(a, b);
    return fromTruth(isEqual === undefined ? undefined : isEqual === (operator === '=='), from);
  }
  const isText = [a, b].some((term) => term.is === 'scalar' && typeof term.value === 'string');
  const [left, right] = [a, b].map((term) =>
    term.is === 'zero' ? (isText ? '' : 0) : term.is === 'scalar' ? term.value : undefined,
  );
  if (operator === '+' && a.is === 'zero' && b.is === 'zero') return a;
  if (typeof left === 'string' && typeof right === 'string')
    return operator === '+' && left.length + right.length <= LONGEST_STRING ? scalar(left + right) : UNKNOWN;
  const result =
    typeof left === 'number' && typeof right === 'number' ? ON_NUMBERS[operator]?.(left, right) : undefined;
  return result === undefined ? UNKNOWN : scalar(result, from);
}

export const applyOperator = (operator: string, a: Term, b: Term): Term =>
  mapOptions(a, (left) => mapOptions(b, (right) => applyOnce(operator, left, right)));
