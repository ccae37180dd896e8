import { expect, test } from 'vitest';
import { sccout } from '../../../../test/support/files.js';
import { yamlOf } from '../../../../test/support/manifests.js';
import { allow, operatorText } from '../../../../test/support/operators.js';
import { checkHere, enterFolderWith } from '../../../../test/support/programs.js';

const places = async () =>
  (await checkHere()).findings
    .filter(({ rule }) => rule === 'rbac/owner-ref-finalizers')
    .map(({ file, line }) => `${file}:${line}`);

const handler = (selector: string, body: string) =>
  `import kopf\n@kopf.on.create(${selector})\nasync def create(\n    body, **_\n):\n    ${body}\n`;

function withPython(text: string, rules: unknown[] = []) {
  return enterFolderWith({
    'operator.yaml': operatorText(rules),
    'main.py': text,
    'names.py': 'PLURAL: str = "stores"  # as in the CRD\n\ndef own(child):\n    kopf.adopt(child)\n',
  });
}

test.each([
  [handler('"stores"', 'kopf.adopt(pod)'), 'main.py:6'],
  [handler('"stores"', 'kopf.adopt(pod)').replaceAll('\n', '\r\n'), 'main.py:6'],
  [handler("'example.com', 'v1',\n    names.PLURAL", 'kopf.adopt([a, b], owner=body)'), 'main.py:7'],
  [handler('"store.example.com", when=ready', 'kopf.append_owner_reference(make(a, b))'), 'main.py:6'],
  [handler('kind="Store"', 'names.own(pod)'), 'names.py:4'],
])('a kopf handler makes its resource a blocking owner: %j', async (text, place) => {
  withPython(text);
  expect(await places()).toEqual([place]);
});

test.each([
  handler('"stores"', 'pass  # kopf.adopt(pod)'),
  handler('"stores"', '"""Does not kopf.adopt(pod)."""'),
  handler('"stores"', 'cluster.adopt(pod)'),
  handler('"stores"', 'kopf.adopt(pod, owner=parent)'),
  handler('"stores"', 'kopf.append_owner_reference(pod, block_owner_deletion=False)'),
  handler('"example.org", "v1", "stores"', 'kopf.adopt(pod)'),
  handler('"secrets"', 'kopf.adopt(pod)'),
  `${handler('"stores"', 'pass')}def unused():\n    kopf.adopt(pod)\n`,
])('is silent for %j', async (text) => {
  withPython(text);
  expect(await places()).toEqual([]);
});

test('is silent with the right, which fix adds', async () => {
  const cwd = withPython(handler('"stores"', 'kopf.adopt(pod)'), [allow('', ['pods'])]);
  expect(await places()).toHaveLength(1);
  sccout(['fix', '.', '--write', '--allow-grants'], { cwd });
  expect(await places()).toEqual([]);
});

test.each([
  [[], []],
  [[{ kind: 'Store', name: 'a', blockOwnerDeletion: true }], ['roles/store/templates/a.yaml.j2:4']],
  [[{ kind: 'Store' }, { blockOwnerDeletion: true, kind: 'Pod' }], []],
])('an Ansible operator needs it only for a reference that a role writes: %j', async (ownerReferences, expected) => {
  enterFolderWith({
    'operator.yaml': operatorText(),
    'watches.yaml': yamlOf([{ group: 'example.com', version: 'v1', kind: 'Store', role: 'store' }]),
    'roles/store/templates/a.yaml.j2': yamlOf({ ownerReferences }),
  });
  expect(await places()).toEqual(expected);
});
