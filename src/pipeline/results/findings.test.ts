import { expect, test } from 'vitest';
import { installOf } from '../../core/install.js';
import { fileEditor } from '../../inputs/editing/file-editor.js';
import { locateFindings } from './findings.js';
import { inItsFile } from './sources.js';

const draft = {
  rule: 'scc/rejected',
  severity: 'error',
  releases: ['4.22'],
  title: 'Pod/app is refused',
  label: 'the UID is fixed',
  help: 'remove runAsUser',
  isFixable: true,
  place: { document: { file: 'app.trial', text: '', offset: 0, line: 1, column: 1 }, path: [] },
};

test('a finding points to fix only if its kind of input has an editor', async () => {
  const install = installOf('app.trial', 'trial', []);
  const editable = { ...install, openEditor: async ({ drafts }) => fileEditor(install, drafts) };
  const helpFor = async (each) => (await locateFindings([draft], each, inItsFile, ['4.22']))[0].help;
  expect(await helpFor(editable)).toBe('remove runAsUser (sccout fix does this)');
  expect(await helpFor(install)).toBe('remove runAsUser');
});
