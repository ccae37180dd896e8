// What library-go's generator makes of a Template parameter's `from`, with a fixed choice in place of chance.

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const DIGITS = '0123456789';
const CLASSES: Readonly<Record<string, string>> = {
  '\\w': `${LETTERS}${DIGITS}_`,
  '\\d': DIGITS,
  '\\a': LETTERS + DIGITS,
  '\\A': '~!@#$%^&*()-_+={}[]\\|<,>.?/"\';:`',
};
const MAX_LENGTH = 255;

/** All else in an expression stands for itself. */
const PART = /(\[[a-z\d\\-]+\])\{(\d+)\}/gi;
const WELL_FORMED = /^\[\\[wdaA]|[a-zA-Z\d]-[a-zA-Z\d]\]$/;
const RANGE = /\\?[a-z\d]-?[a-z\d]?/gi;

/** Undefined if a range runs backwards. The generator never gives the last character of a range. */
function alphabetOf(ranges: string): string | undefined {
  const all = LETTERS + DIGITS;
  const slices = (ranges.match(RANGE) ?? []).map((range) => {
    const [first, last] = [range[0]!, range.at(-1)!];
    const [from, to] = [all.indexOf(first), all.indexOf(last)];
    return CLASSES[first + last] ?? (from < 0 || to < 0 || from > to ? undefined : all.slice(from, to));
  });
  return slices.includes(undefined) ? undefined : slices.join('');
}

/** One of the values that the expression gives, and another for each name. Undefined if the server refuses it. */
export function generatedValue(name: string, expression: string): string | undefined {
  let seed = 1;
  const next = (step = 0): number => (seed = (seed * 48_271 + step) % 2_147_483_647);
  for (const character of name) next(character.codePointAt(0));
  let isRefused = false;
  const value = expression.replace(PART, (_, ranges: string, count: string) => {
    const length = Number(count);
    const alphabet = WELL_FORMED.test(ranges) && length > 0 && length <= MAX_LENGTH && alphabetOf(ranges);
    isRefused ||= !alphabet;
    if (!alphabet) return '';
    // These make a valid name or number, so that no finding is one of bad luck.
    const choices = alphabet.match(/[a-z]/g) ?? alphabet.match(/[1-9]/g) ?? alphabet;
    return Array.from({ length }, () => choices[next() % choices.length]).join('');
  });
  return isRefused ? undefined : value;
}
