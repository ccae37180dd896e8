import fc from 'fast-check';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { readBlocks } from './block-reader.js';
import { YamlError } from './errors.js';
import { Field } from './field.js';
import { type Parsed, parseEntry, parseInFull, parseYaml } from './parse-yaml.js';

function fieldsIn(field: Field | undefined, value: unknown): unknown {
  if (!field) return undefined;
  const { key, parentKey, head, scalar } = field;
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const below = entries.map(([step, entry]) => fieldsIn(field.at(Array.isArray(value) ? Number(step) : step), entry));
  return { key, parentKey, head, scalar, below };
}

const readingOf = (text: string, { result, outline }: Parsed) =>
  result instanceof YamlError
    ? result
    : { json: JSON.stringify(result.value), fields: fieldsIn(Field.rootOf(text, outline), result.value) };

/** Whether the short cut was taken. Either way, values and places must be those of the full parser. */
function compare(text: string): boolean {
  const [quick, full] = [parseYaml, parseInFull].map((parse) => readingOf(text, parse(text, { left: 1000 })));
  expect(quick).toEqual(full);
  return readBlocks(text, parseEntry) !== undefined;
}

test.each([
  'a: 1\nb:\n- c: yes\n  d:\n  - - e\n-   f: 010\ng:\nh: {}',
  '# note\n\n  a:   # note\n# note\n     text\n  b: \'x\'\n  c: "y" # note\n',
  'a: |\n  one\n\n   two\n  \nb: |-\n one\n # two\n',
  'a: one\n  two\n\n  three\nb: "é\\n\n  c"\n',
  'a: |+\n  # one\n\n    two\n\n# note\nb:\n- >-\n two\n- |2\n    three\n',
  "a: 'it''s\n  one\n\n\n   # two '\nb: >\n one\n two\n\n three\n   four\n\n five\n",
  'a: [1, "b", {c: d}, e: f] # note\nb:\n- {c: ,\n   d: []}\n',
])('takes the short cut for %j', (text) => expect(compare(text)).toBe(true));

test.each([
  'a: [1,\n2]',
  'a: [&x 1, *x]',
  `a: ${'['.repeat(200)}${']'.repeat(200)}`,
  'a: &x 1\nb: *x',
  'a: "one\ntwo"',
  'a: .inf',
  'y: 1',
  '__proto__: 1',
  'a: 1\na: 2',
  'a:\n  - b:\n      -\n  - c',
  'a: b: c',
  'a:\n\tb: 1',
  'a: 1\r\n',
  Array.from({ length: 60 }, (_, level) => `${' '.repeat(level)}a:\n`).join(''),
])('leaves %j to the full parser', (text) => expect(compare(text)).toBe(false));

const WORDS = ['a', 'b c', 'no', '010', '~', '1e3', '--x', '<<', 'é', '.nan', 'x:y', 'x#y', '{}', '[]', "''", '""'];
const MARKS = [
  ...`-:#'"|>\t\\&*!?%,[]{}\n `.split(''),
  ': ',
  '- ',
  ' #',
  '\n  ',
  '\n- ',
  '|-\n  ',
  '>\n  ',
  '...',
  '\u0085',
  '\u2028',
];
const pieces = fc.constantFrom(...WORDS, ...MARKS);
const { node } = fc.letrec((tie) => ({
  node: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      fc.constantFrom(
        null,
        true,
        5,
        'one\n  two\n\n# three',
        'one\n \n',
        "it's: a long line\n\nand one more",
        ...WORDS,
      ),
      fc.array(pieces).map((some) => some.join(' ')),
    ),
    fc.array(tie('node'), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom('a', 'b', 'x.io/y'), tie('node')),
  ),
}));
const styles = fc.record({
  indent: fc.integer({ min: 2, max: 4 }),
  noArrayIndent: fc.boolean(),
  flowLevel: fc.constantFrom(-1, -1, 1, 2),
  lineWidth: fc.constantFrom(10, 80),
  quotingType: fc.constantFrom("'", '"'),
});
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), pieces), { maxLength: 2 });

test('reads written and damaged documents as the full parser does', () => {
  let shortCuts = 0;
  const property = fc.property(node, node, styles, edits, (first, last, style, changes) => {
    let text = dump({ first, last }, { ...style, noRefs: true });
    for (const [at, length, piece] of changes)
      text = text.slice(0, at % text.length) + piece + text.slice((at % text.length) + length);
    if (compare(text)) shortCuts++;
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
  expect(shortCuts).toBeGreaterThan(750);
});

test('reads scalars of several lines as the full parser does', () => {
  let shortCuts = 0;
  const plain = ['a', 'b c', ' ', '\n', '\n  ', '\n  d', '\n   e', '\n#', "''", '#', ': '];
  const special = [
    '\\n',
    '\\\\',
    '\\ ',
    '\\\n  ',
    '\\"',
    '\\u00e9',
    '\\x41',
    '"',
    '\u00a0',
    '\u3000',
    '’',
    '😀',
    '\u2028',
  ];
  const content = fc.array(fc.oneof({ arbitrary: fc.constantFrom(...plain), weight: 3 }, fc.constantFrom(...special)));
  const ends = fc.constantFrom(["'", "'"], ['"', '"'], ['', ''], ['>\n  a', ''], ['>-\n  a', ''], ['|\n  a', '']);
  const property = fc.property(ends, content, fc.constantFrom('', '\n', '\nz: 1'), ([open, close], parts, rest) => {
    if (compare(`k: ${open}${parts.join('')}${close}${rest}`)) shortCuts++;
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
  expect(shortCuts).toBeGreaterThan(750);
});
