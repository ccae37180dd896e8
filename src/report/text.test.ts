import { expect, test } from 'vitest';
import { account, binding, checkObjects, deployment, role } from '../../test/support/manifests.js';
import { excused, mixedReport, repeated } from '../../test/support/reports.js';
import { renderText } from './text.js';

test('names the values key', async () => {
  const report = await mixedReport();
  report.findings[0].valuesKey = 'podSecurityContext.runAsUser';
  expect(renderText(report)).toContain('\n  values key: podSecurityContext.runAsUser\n  help: ');
});

test('counts suppressed findings, and lists them under --verbose', async () => {
  const report = excused(await mixedReport());
  expect(renderText(report)).toContain('1 refused. 1 finding suppressed.\n');
  expect(renderText(report)).not.toContain('scc/rejected');
  expect(renderText(report, { verbose: true })).toMatch(
    /Suppressed:\n {2}scc\/rejected: .*<stdin>:\d+.*an annotation: accepted/,
  );
});

test('a note takes one line, unless --verbose', async () => {
  const report = await mixedReport();
  const [note] = report.findings;
  note.severity = 'note';
  expect(renderText(report)).toContain(
    `note scc/rejected: ${note.message} (<stdin>:${note.line}:${note.column})\n--verbose`,
  );
  expect(renderText(report, { verbose: true })).toContain(`help: ${note.help}`);
});

test('marks operands, and offers --operands only until some are given', async () => {
  const report = await checkObjects([
    account(),
    role([{ apiGroups: ['apps'], resources: ['deployments'], verbs: ['create'] }]),
    binding(),
    deployment({ serviceAccountName: 'app' }),
  ]);
  expect(renderText(report)).toMatch(/Not judged: .*account app may create deployments.*--operands/);
  report.workloads.push({ ...report.workloads[0], name: 'agent', operand: true });
  const text = renderText(report);
  expect(text).toContain('Deployment/agent (operand)');
  expect(text).toContain('besides the operands above');
  expect(text).not.toContain('--operands');
});

test('many untroubled installs fold into a line, and the troubled ones stay', async () => {
  const report = repeated(await checkObjects([deployment()]), 12);
  Object.assign(report.workloads[3], { admitted: false, scc: null });
  const text = renderText(report);
  expect(text.match(/install-\d+/g)).toEqual(['install-3']);
  expect(text).toContain('11 installs with no error or warning: 11 workloads, all admitted');
  expect(renderText(report, { verbose: true }).match(/install-\d+/g)).toHaveLength(12);
});
