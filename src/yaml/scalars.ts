export type Scalar = string | number | boolean | null;

const CORE_TAG = 'tag:yaml.org,2002:';
export const MERGE_TAG = `${CORE_TAG}merge`;

function spellings(value: Scalar, words: string): [string, Scalar][] {
  return words.split(' ').map((word) => [word, value]);
}

const WORDS = new Map<string, Scalar>([
  ['', null],
  ...spellings(null, '~ null Null NULL'),
  ...spellings(true, 'true True TRUE yes Yes YES on On ON y Y'),
  ...spellings(false, 'false False FALSE no No NO off Off OFF n N'),
  ...spellings(NaN, '.nan .NaN .NAN'),
  ...spellings(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...spellings(-Infinity, '-.inf -.Inf -.INF'),
]);
const LONGEST_WORD = 5;

const NINE = 0x39;
const NUMBER_START = /^[-+.\d]/;
const PREFIXED_INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+)$/i;
const DECIMAL = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
const STRAY_UNDERSCORE = /\D_|_\D|_$/;

function numberOf(text: string): number | undefined {
  // Underscores may stand anywhere, but only between digits in a number that starts with its point.
  if (text.startsWith('.') && STRAY_UNDERSCORE.test(text)) return undefined;
  const bare = text.replaceAll('_', '');
  const [, sign, digits] = PREFIXED_INTEGER.exec(bare) ?? [];
  if (digits) {
    const magnitude = BigInt(digits.replace(/^0(?=\d)/, '0o'));
    if (sign === '-' && magnitude <= 2n ** 63n) return Number(-magnitude);
    if (magnitude < (sign ? 2n ** 63n : 2n ** 64n)) return Number(magnitude);
  }
  const value = DECIMAL.test(bare) ? Number(bare) : NaN;
  // Adding zero turns -0 into 0.
  return Number.isFinite(value) ? value + 0 : undefined;
}

/** What Kubernetes makes of an unquoted scalar: YAML 1.1's words and octals, without its dates and base 60. */
export function plainScalar(text: string): Scalar {
  const word = text.length <= LONGEST_WORD ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  // Signs, the point and digits all sort before letters.
  return text.charCodeAt(0) <= NINE && NUMBER_START.test(text) ? (numberOf(text) ?? text) : text;
}

/** The value of a scalar with an explicit tag, or undefined if it does not fit the tag. Unknown tags give text. */
export function taggedScalar(text: string, tag: string): Scalar | undefined {
  const value = plainScalar(text);
  switch (tag) {
    case `${CORE_TAG}null`:
      return value === null ? value : undefined;
    case `${CORE_TAG}bool`:
      return typeof value === 'boolean' ? value : undefined;
    case `${CORE_TAG}int`:
      return Number.isInteger(value) ? value : undefined;
    case `${CORE_TAG}float`:
      return typeof value === 'number' ? value : undefined;
    case `${CORE_TAG}binary`:
      return /^[A-Za-z\d+/\r\n]*[=\r\n]{0,6}$/.test(text) ? Buffer.from(text, 'base64').toString() : undefined;
    default:
      return text;
  }
}
