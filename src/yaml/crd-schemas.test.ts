import { expect, it } from 'vitest';
import { parseWithoutSchemas, withEmptySchemas } from './crd-schemas.js';
import { readDocuments } from './read.js';

function crd(body: string, rest = '    served: true\n'): string {
  return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: things.example.com
spec:
  group: example.com
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
${body}${rest}`;
}

function read(text: string): any {
  const { documents, problems } = readDocuments('crd.yaml', text);
  expect(problems).toEqual([]);
  return documents[0]!.value;
}

function takesShortcut(text: string): boolean {
  return parseWithoutSchemas(text, { left: 1000 }) !== undefined;
}

const BODY = `        description: 'It''s "a" thing [sic'\n# a comment\n\n        type: object\n`;
const VERSION = { name: 'v1', schema: { openAPIV3Schema: {} }, served: true };

it.each(['\n', '\r\n'])('leaves the schemas of every version unparsed, with %j', (lineBreak) => {
  const second = `    served: true\n  - name: v2\n    schema:\n      openAPIV3Schema:\n${BODY}  scope: Cluster\n`;
  const text = crd(BODY, second).replaceAll('\n', lineBreak);
  expect(takesShortcut(text)).toBe(true);
  expect(read(text).spec).toEqual({
    group: 'example.com',
    scope: 'Cluster',
    versions: [VERSION, { name: 'v2', schema: { openAPIV3Schema: {} } }],
  });
});

it('does so for the old API, and in a List', () => {
  const text = `items:
- apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  spec:
    validation:
      openAPIV3Schema:
${BODY}    version: v1
`;
  expect(takesShortcut(text)).toBe(true);
  expect(read(text).items[0].spec).toEqual({ validation: { openAPIV3Schema: {} }, version: 'v1' });
});

it('gives the same object for JSON', () => {
  const object = read(crd(BODY));
  const full = structuredClone(object);
  full.spec.versions[0].schema.openAPIV3Schema = { type: 'object' };
  expect(read(JSON.stringify(full))).toEqual(object);
});

it.each([
  ['an anchor in it', crd('        nullable: &on true\n', '    served: *on\n')],
  ['an anchor that it defines again', `x: &on false\n${crd('        nullable: &on true\n', '    served: *on\n')}`],
  ['double quotes that run on', crd('        description: "a \\" b\n    name: v9"\n')],
  ['single quotes that run on', crd("        description: 'it''s\n    name: v9'\n")],
  ['brackets that run on', crd('        default: {\n    name: v9 }\n')],
])('parses everything when a schema has %s', (_, text) => {
  expect(read(text).spec.versions).toEqual([VERSION]);
});

it('leaves alone what only looks like a schema', () => {
  const embedded = crd(BODY).replace(/^(?=.)/gm, '    ');
  expect(read(`kind: ConfigMap\ndata:\n  crd: |\n${embedded}`).data.crd).toBe(crd(BODY));
  const other = read(crd(BODY).replace('CustomResourceDefinition', 'CompositeResourceDefinition'));
  expect(other.spec.versions[0].schema.openAPIV3Schema.type).toBe('object');
});

it('keeps line numbers true after a schema', () => {
  const { documents, problems } = readDocuments('crd.yaml', `${crd(BODY, '    served: a: b\n')}---\na: 1\n`);
  expect(problems).toMatchObject([{ line: 15, column: 14 }]);
  expect(documents[0]!.source.line).toBe(17);
});

it('empties the schemas in a stream, and leaves all else as it is', () => {
  const whole = crd('        type: object\n');
  const emptied = whole.replace(':\n        type: object', ': {}');
  const inString = `kind: ConfigMap\ndata:\n  crd: |\n${whole.replace(/^(?=.)/gm, '    ')}`;
  const stream = (definition: string) => ['', definition, inString, definition].join('--- # next\n');
  expect(withEmptySchemas(stream(whole))).toBe(stream(emptied));
});
