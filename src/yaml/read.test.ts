import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { MAX_NESTING, readDocuments } from './read.js';

const cases: { name: string; yaml: string; json?: string }[] = JSON.parse(
  readFileSync(new URL('../../test/conformance/yaml.json', import.meta.url), 'utf8'),
);

function values(text: string): unknown[] {
  const { documents, problems } = readDocuments('f.yaml', text);
  expect(problems).toEqual([]);
  return documents.map(({ value }) => value);
}

function problems(text: string): string[] {
  return readDocuments('f.yaml', text).problems.map(({ line, column, message }) => `${line}:${column} ${message}`);
}

describe('recorded answers', () => {
  it.each(cases.filter(({ json }) => json))('reads $name', ({ yaml, json }) => {
    expect(values(yaml)).toEqual(JSON.parse(json!));
  });

  it.each(cases.filter(({ json }) => !json))('refuses $name', ({ yaml }) => {
    expect(problems(yaml)).toHaveLength(1);
  });
});

describe('values', () => {
  it.each([
    ['-0x1f', -31],
    ['0X_1F', 31],
    ['-017', -15],
    ['1_.5', 1.5],
    ['.5_0', 0.5],
    ['._5', '._5'],
    ['_1', '_1'],
    ['1.', 1],
    ['-0', 0],
    ['0xfffffffffffffffff', '0xfffffffffffffffff'],
    ['<<', '<<'],
    ['"yes"', 'yes'],
    ['!!str 012', '012'],
    ['!!str', ''],
    ['!!int "2"', 2],
    ['!!float 1', 1],
    ['! 12', '12'],
    ['!foo [1]', [1]],
    ['!!set {x}', { x: null }],
  ])('types %s', (scalar, value) => {
    expect(values(`v: ${scalar}\n`)).toEqual([{ v: value }]);
  });

  it('lets the later of a key and a merge win', () => {
    const [document] = values(
      'b: &b {a: 1, 7: 1, c: 1}\nv: {a: 2, 7: 2, <<: *b, a: 3, "<<": 4}\nw: {c: 2, !!merge <<: *b}',
    );
    expect(document).toMatchObject({ v: { a: 3, 7: 1, c: 1, '<<': 4 }, w: { c: 1 } });
  });

  it.each(['v: {__proto__: {a: 1}}', 'b: &b {__proto__: {a: 1}}\nv: {<<: *b}', '{"v": {"__proto__": {"a": 1}}}'])(
    'keeps __proto__ an own key in %j',
    (text) => {
      const [{ v }] = values(text) as any;
      expect(Object.entries(v)).toEqual([['__proto__', { a: 1 }]]);
      expect(Object.getPrototypeOf(v)).toBe(Object.prototype);
    },
  );

  it('keeps the item after an empty one in its own list', () => {
    expect(values('c:\n- args:\n  - x\n  - # unset\n\n- name: b\n')).toEqual([
      { c: [{ args: ['x', null] }, { name: 'b' }] },
    ]);
    expect(values('- - - a\n    -\n  -\n- b\n')).toEqual([[[['a', null], null], 'b']]);
    expect(values('- s: |\n    a\n    -\n- l:\n  -\n- b\n')).toEqual([[{ s: 'a\n-\n' }, { l: [null] }, 'b']]);
    expect(problems('- a:\n  -\n- b: c: d\n')).toEqual([expect.stringMatching(/^3:7 /)]);
  });
});

describe('streams', () => {
  it.each([
    ['\uFEFFa: 1\r\n--- # two\r\n\uFEFFb: 2\r\n', [1, 1, 1], [19, 3, 1]],
    ['a: 1\r---\rb: 2\r', [0, 1, 1], [9, 3, 1]],
    ['\n{"a": 1} {"b": 2}', [1, 2, 1], [10, 2, 10]],
    ['{"a": 1}\n---\nb: 2\n', [0, 1, 1], [13, 3, 1]],
  ])('says where each document of %j starts', (text, ...starts) => {
    const { documents } = readDocuments('f.yaml', text);
    expect(documents.map(({ value }) => value)).toEqual([{ a: 1 }, { b: 2 }]);
    documents.forEach(({ source }, index) => {
      expect([source.offset, source.line, source.column]).toEqual(starts[index]);
      expect(text.startsWith(source.text, source.offset)).toBe(true);
    });
  });

  it('reads a file that is nearly JSON as YAML', () => {
    expect(values('{"a": [1,], # note\n "b": yes}')).toEqual([{ a: [1], b: true }]);
  });

  it.each([
    ['a: 1\n---\nb:\n\tc: 1\n---\nd: 2\n', '4:1 invalid YAML: a tab is used for indentation'],
    ['{"a": 1}\n{"b" 1 "c"}\n{"d": 2}\n', '2:6 invalid YAML or JSON: a comma'],
    ['{"a": 1}\n{"b": [1,]}\n{"d": 2}\n', '2:9 invalid JSON'],
    ['{"a": 1}\n{"b": [1\n{"d": 2}\n', '2:7 invalid YAML or JSON: a bracket is never closed'],
    ['a: 1\n----\nd: 2\n', '2:1 only a comment may follow'],
  ])('returns the other documents of %j', (text, problem) => {
    expect(readDocuments('f.yaml', text).documents.map(({ value }) => value)).toEqual([{ a: 1 }, { d: 2 }]);
    expect(problems(text).map((found) => found.slice(0, problem.length))).toEqual([problem]);
  });
});

describe('problems', () => {
  it.each([
    ['a: 1\nb: "open\nc: 2\n', '2:4 invalid YAML: a quoted string is never closed'],
    ['a: 1\nb: [1,\n', '2:4 invalid YAML or JSON: a bracket is never closed'],
    ['a: 1\nb: {{ x }}\n', '2:5 a key is empty, a map or a list'],
    ['[a]: 1\n', '1:1 a key is empty, a map or a list'],
    ['a: 1\n~: 1\n', '2:1 a key is empty, a map or a list'],
    ['a: .inf\n', '1:4 Kubernetes has no infinite or undefined numbers'],
    ['a: &a\n  b:\n    <<: *a\n', '3:9 an alias refers to a value that contains it'],
    ['a: 1\n...\nb: 2\n', '3:1 text follows the end of the document'],
    ['a:\n  <<: [[1]]\n', '2:3 the merge key "<<" takes only a map or a list of maps'],
    ['a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> main\n', '2:1 invalid YAML: the marker of a merge conflict'],
    ['```yaml\na: 1\n', '1:1 invalid YAML: a Markdown code fence'],
    ['a: 1\nb:\u00A02\nc: 3\n', '2:3 invalid YAML: a no-break space, as in text copied from a web page'],
    ['// note\n{\n  "a": 1\n}\n', '1:1 YAML and JSON have no comments that start with a slash'],
    ['%YAML 1.1\n---\na: 1\n', '1:1 Kubernetes reads no YAML directives'],
  ])('names the place and cause in %j', (text, problem) => {
    expect(problems(text)).toEqual([problem]);
  });

  it.each([
    'p: *hunter2',
    'p: !hunter2!x y',
    'p: !hunter2%zz y',
    'p: !!int hunter2',
    '{"p": hunter2 "q"',
    '--- hunter2',
  ])('does not quote %j', (text) => {
    const found = readDocuments('f.yaml', text).problems;
    expect(found).toHaveLength(1);
    expect(JSON.stringify(found)).not.toContain('hunter2');
  });
});

describe('limits', () => {
  const nestings: [string, (depth: number) => string][] = [
    ['JSON', (depth) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`],
    ['brackets', (depth) => `${'['.repeat(depth)}1${']'.repeat(depth)}`],
    ['blocks', (depth) => `${'- '.repeat(depth)}1`],
    [
      'aliases',
      (depth) => Array.from({ length: depth - 1 }, (_, n) => `- &a${n} [${n ? `*a${n - 1}` : 1}]`).join('\n'),
    ],
  ];

  it.each(nestings)('bounds the nesting of %s', (_, nest) => {
    expect(values(nest(MAX_NESTING))).toHaveLength(1);
    expect(problems(nest(MAX_NESTING + 1))).toEqual([expect.stringContaining('nested more than 200')]);
    expect(problems(nest(20_000))).toEqual([expect.stringContaining('nested more than 200')]);
  });

  it('refuses aliases that multiply', () => {
    const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(10)}]`);
    expect(problems(`a0: &a0 []\n${levels.join('\n')}`)).toEqual([expect.stringContaining('aliases expand')]);
  });

  it('counts the length of aliased strings, over the whole file', () => {
    const document = `s: &s ${'x'.repeat(100_000)}\nl: [${'*s, '.repeat(200)}]\n`;
    expect(values(document)).toHaveLength(1);
    expect(problems(`${document}---\n${document}`)).toEqual([expect.stringMatching(/^5:\d+ aliases expand/)]);
  });

  it('allows merges by the thousand', () => {
    const [document] = values(`b: &b {a: 1, c: 2}\nl:\n${'- <<: *b\n'.repeat(10_000)}`) as any;
    expect(document.l).toHaveLength(10_000);
  });
});

describe('properties', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab1 :#-\'"\n[{}],*&é'.split('')) });
  const { map } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, text, fc.integer(), fc.boolean(), fc.constant(null), tie('list'), tie('map')),
    list: fc.array(tie('value'), { maxLength: 4 }),
    map: fc.dictionary(text, tie('value'), { maxKeys: 4, noNullPrototype: true }),
  }));

  it('reads back what another library writes', () => {
    const style = fc.constantFrom('any', 'flow' as const);
    fc.assert(
      fc.property(fc.array(map, { maxLength: 3 }), style, (objects, collectionStyle) => {
        const options = { version: '1.1', collectionStyle, blockQuote: false } as const;
        const yaml = objects.map((object) => stringify(object, options)).join('---\n');
        expect(values(yaml)).toEqual(objects);
        expect(values(yaml.replaceAll('\n', '\r\n'))).toEqual(objects);
        expect(values(objects.map((object) => JSON.stringify(object, null, 1)).join('\n'))).toEqual(objects);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it('gives values or problems within the file for any text', () => {
    const pieces = [
      'a',
      ': ',
      '- ',
      '-',
      '\n',
      '  ',
      '\t',
      '"',
      "'",
      '[',
      ']',
      '{',
      '}',
      ',',
      '&a ',
      '*a',
      '<<',
      '!',
      '|',
      '#',
      '---\n',
      '...',
      '? ',
      '%',
      '\r\n',
      '\0',
    ];
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 20 }), (input) => {
        const result = readDocuments('f.yaml', input);
        const lines = input.split('\n');
        for (const { line, column } of result.problems)
          expect(column).toBeLessThanOrEqual(lines[line! - 1]!.length + 1);
        expect(() => JSON.stringify(result.documents)).not.toThrow();
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});
