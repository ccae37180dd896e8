import { expect, it } from 'vitest';
import type { Context } from './expression.js';
import { renderTemplate } from './template.js';
import { causeIn, childOf, unknown } from './values.js';

const VARIABLES = {
  size: 3,
  nothing: null,
  name: 'pot',
  ports: [80, 443],
  db: { user: { id: 26 }, host: unknown('host is open') },
  later: unknown('later is open'),
};
const context: Context = {
  variable: (name) => childOf(VARIABLES, name),
  lookup: (plugin, [term], named) => `${plugin} ${String(term)} ${String(named.default)}`,
  source: (name) => (name === 'part.j2' ? 'a: {{ size }}\nb: 2\n' : undefined),
  spend: () => undefined,
};
const render = (text: string) => renderTemplate(text, context, true);

it.each([
  ['size + 1', '4'],
  ['absent.below | default(size)', '3'],
  ['absent is defined and absent > 1', 'False'],
  ['nothing', ''],
  ['nothing is none', 'True'],
  ['size if size > 5', ''],
  ["'yes' | bool and not 'off' | ansible.builtin.bool", 'True'],
  ['ports', '[80, 443]'],
  ['ports.1', '443'],
  ["db['user'].id", '26'],
  ["db.user.get('group', 0)", '0'],
  [
    "db.user | combine({'id': 1, 'more': {'a': 1}}, {'more': {'b': 2}}, recursive=True) | to_json",
    '{"id":1,"more":{"a":1,"b":2}}',
  ],
  ["db.user | combine({'recursive': True}) | to_json", '{"id":26,"recursive":true}'],
  ['db | length', '2'],
  ["{'a': {'b': 1} } | to_nice_yaml | indent(width=2) | trim", 'a:\n    b: 1'],
  ['ports | to_yaml | trim', '[80,443]'],
  ["name | b64encode ~ ('cG90' | b64decode)", 'cG90pot'],
  [String.raw`'a:1' | regex_replace('(\w):(\d)', '\\2$\\1')`, '1$a'],
  ["name.replace('p', 'h') is match('ho')", 'True'],
  ["'-'.join(ports)", '80-443'],
  ["'4.10' is version('4.9', '>=')", 'True'],
  ["'x' | int + '7' | int", '7'],
  ["lookup('env', name, default=1)", 'env pot 1'],
  ['size > 5 and later', 'False'],
  ["'}}'", '}}'],
  ['db.constructor is defined', 'False'],
])('gives %s as Ansible does', (expression, text) => {
  expect(render(`={{ ${expression} }}`).text).toBe(`=${text}`);
});

it.each([
  ['absent', 'absent has no value'],
  ['absent | bool', 'absent has no value'],
  ['later | default(1)', 'later is open'],
  ['later is defined', 'later is open'],
  ['db.host == 1', 'host is open'],
  ["'x' in db.values()", 'host is open'],
  ['db | b64encode', 'host is open'],
  ['name | homemade', 'the filter homemade is not known'],
  ["ports | map('homemade') | list", 'an expression cannot be evaluated'],
  ['name | combine({})', 'the filter combine fails'],
  ['name * 999999999', 'products are not worked out'],
  ["'a\\nb' | indent(999999999)", 'the filter indent fails'],
  ['ports | batch(999999999, 0) | list', 'the filter batch fails'],
])('leaves %s unknown, and says why', (expression, cause) => {
  expect(causeIn(render(`={{ ${expression} }}`).text)).toBe(cause);
});

it('tells which line gave which, and which branches it left out', () => {
  const { text, lines, untaken, gaps } = render(
    [
      '{% set first = ports | first %}',
      '{% for port in ports if port > 1 %}',
      '- {{ loop.index }}: {{ port - first }}',
      '{% endfor %}',
      '{% if size == 0 %}',
      'none',
      '{% elif name %}',
      '{% filter indent(2, true) %}{% include "part.j2" %}{% endfilter %}',
      '',
      '{% endif %}',
      '{% raw %}{{ kept }}{% endraw %}',
    ].join('\n'),
  );
  expect(text).toBe('- 1: 0\n- 2: 363\n  a: 3\n  b: 2\n{{ kept }}');
  expect(lines).toEqual([3, 3, 8, 8, 11]);
  expect(untaken).toEqual([{ line: 5, end: 7, variables: ['size'] }]);
  expect(gaps).toEqual([]);
});

it('forgets what a branch may have set, and what is changed in place', () => {
  const branch = render('{% set id = 1 %}\n{% if later %}\n{% set id = 0 %}\n{% endif %}\nid: {{ id }}');
  expect([causeIn(branch.text), branch.gaps]).toEqual(['later is open', [{ line: 2, end: 4, cause: 'later is open' }]]);
  const changed = render('{% set _ = db.user.update({"id": 0}) %}\nid: {{ db.user.id }}');
  expect(causeIn(changed.text)).toBe('db is changed in place');
});

it.each([
  ['a\n{% if size %}', 'a block is not closed'],
  ['a\n{{ size', 'a tag is not closed'],
  ['a\n{% extends "base" %}', 'the tag extends is not followed'],
  ['a\n{% include "other.j2" %}', 'an included template is not found'],
])('gives up on %j at its line', (text, cause) => {
  expect(render(text).fault).toEqual({ line: 2, cause });
});
