import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { event, logOf, OPERATOR } from './support/audit-events.js';
import { folderWith, sccout } from './support/files.js';
import { chartFiles, deploymentText, hasProgram } from './support/programs.js';

const APP = deploymentText('app');
const REFUSED = deploymentText('app', 'securityContext: {runAsUser: 5}');
const BESIDE = {
  'app.yaml': APP,
  'out/refused.yaml': REFUSED.replace('app', 'other'),
  'go/go.mod': 'module a\n',
  ...chartFiles('.chart', 'a', { 'templates/app.yaml': deploymentText('{{ .Values.name }}') }),
};
const NOT_UTF8 = /not UTF-8 text; it may be UTF-16/;
const RETURNS = /its lines end in a carriage return alone/;
const GO =
  'package main\n\nimport "k8s.io/client-go/kubernetes"\n\nfunc main() {\n\tc, _ := kubernetes.NewForConfig(nil)\n\tc.CoreV1().Secrets("demo").List(nil, nil)\n}\n';

/** A file, its text, a command, what shows that the file was read, and the complaints about UTF-16 and about bare CR. */
const READERS: [string, string, string, RegExp, (RegExp | undefined)?, RegExp?][] = [
  ['x.yaml', REFUSED, 'check x.yaml', /x\.yaml:11:/, NOT_UTF8],
  ['sccout.yaml', 'namespace: shop\nverbose: false\n', 'check app.yaml', /app +shop/, NOT_UTF8],
  ['x', readFileSync('test/fixtures/snapshot-v1.json', 'utf8'), 'check app.yaml --cluster x', /OpenShift 4\.18/],
  ['x', '{\n"baselineVersion": 1,\n"findings": []\n}\n', 'check app.yaml --baseline x', /1 admitted/, NOT_UTF8],
  [
    'x',
    'FROM scratch\nRUN mkdir /data && \\\n  chown 5 /data\nVOLUME /data\nUSER 5\n',
    'check app.yaml --image x',
    /unwritable-path/,
    NOT_UTF8,
    RETURNS,
  ],
  ['go/main.go', GO, 'check app.yaml --source go', /secrets/, NOT_UTF8, RETURNS],
  [
    'x',
    logOf([event('get pods shop'), event('get secrets shop')]),
    `generate rbac --user ${OPERATOR.username} --audit-log x`,
    /2 requests/,
    NOT_UTF8,
    RETURNS,
  ],
];
if (hasProgram('helm'))
  READERS.push(['x', 'name: named\nother: 1\n', 'check .chart --values x', /Deployment\/named/, NOT_UTF8]);

function run(file: string, content: string | Buffer, command: string) {
  const { status, stdout, stderr } = sccout(command.split(' '), { cwd: folderWith({ ...BESIDE, [file]: content }) });
  return { status, said: stdout + stderr };
}

const asOnWindows = (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`;

describe.each(READERS)('%s of %#', (file, text, command, sign, ofUtf16, ofReturns) => {
  it('reads the same with a byte order mark and CRLF', () => {
    const clean = run(file, text, command);
    expect(clean.said).toMatch(sign);
    expect(run(file, asOnWindows(text), command)).toEqual(clean);
  });

  it('is read in UTF-16, or refused for it', () => {
    expect(run(file, Buffer.from(asOnWindows(text), 'utf16le'), command).said).toMatch(ofUtf16 ?? sign);
  });

  it('is read with bare carriage returns, or refused for them', () => {
    expect(run(file, text.replaceAll('\n', '\r'), command).said).toMatch(ofReturns ?? sign);
  });
});

it('follows a .gitignore with a byte order mark and CRLF', () => {
  expect(run('.gitignore', asOnWindows('out\nother\n'), 'check .')).toEqual({
    status: 0,
    said: expect.stringContaining('1 workload: 1 admitted'),
  });
});

it.each(['utf8', 'utf16le'] as const)('diagnoses a log from Windows in %s', (encoding) => {
  const log = Buffer.from(asOnWindows('starting\nlisten tcp :80: bind: permission denied\n'), encoding);
  expect(run('x', log, 'diagnose x').said).toMatch(/image\/privileged-port[^]*x:2/);
});
