import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { gzipWithMebibytes, headerOf, tarOf, zstdFrame } from './support/archives.js';
import { event, logOf, OPERATOR } from './support/audit-events.js';
import { CLI, folderWith, sccout } from './support/files.js';
import { csv, yamlOf } from './support/manifests.js';
import { chartFiles, deploymentText, hasProgram } from './support/programs.js';

type Files = Record<string, string | Uint8Array>;

const MIB = 2 ** 20;
const CAPPED = { ...process.env, NODE_OPTIONS: '--max-old-space-size=128' };
const APP = deploymentText('app');
const MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n';
const ADMITTED = /Deployment\/app +demo +restricted-v2/;
const GENERATE = `generate rbac --user ${OPERATOR.username} --audit-log`;

const nested = (levels: number) => '['.repeat(levels) + ']'.repeat(levels);
const DEEP = nested(100_000);
const ALIASES = Array.from(
  { length: 30 },
  (_, at) => `x${at}: &a${at} [${at ? `*a${at - 1}, *a${at - 1}` : 1}]\n`,
).join('');
const jsonMap = (value: string) =>
  `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "x": ${value}}`;
const goFiles = (body: string) => ({
  'go/go.mod': 'module a\n',
  'go/main.go': `package main\nfunc main() {\n${body}\n}\n`,
});
const template = (value: string, x: unknown) =>
  yamlOf({
    apiVersion: 'template.openshift.io/v1',
    kind: 'Template',
    metadata: { name: 'a' },
    parameters: [{ name: 'A', value }],
    objects: [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, x }],
  });
const savedImage = (layer: Buffer, layers = 1) => ({
  'image/manifest.json': JSON.stringify([{ Config: 'config', Layers: Array.from({ length: layers }, () => 'layer') }]),
  'image/config': '{}',
  'image/layer': layer,
});

/** Runs a command beside a sound workload, with a small heap. */
function run(files: Files, command: string, prepare?: (root: string) => unknown, env = {}) {
  const cwd = folderWith({ 'app.yaml': APP, ...files });
  prepare?.(cwd);
  const { status, stdout, stderr } = sccout(command.split(' '), { cwd, env: { ...CAPPED, ...env } });
  expect(stderr).not.toMatch(/internal error|^ +at /m);
  return { status, stdout, stderr, cwd };
}

const refusal = (message: string) => ({ status: 2, stderr: expect.stringContaining(message) });
const withTheRestJudged = (message: string) => ({ ...refusal(message), stdout: expect.stringMatching(ADMITTED) });

describe('past a limit', () => {
  it.each([
    ['aliases that multiply', MAP + ALIASES, 'aliases expand this file by more than 32 million characters'],
    ['an alias within its anchor', `${MAP}x: &a [*a]`, 'x.yaml:4:8: an alias refers to a value that contains it'],
    ['nested brackets', `${MAP}x: ${DEEP}`, 'nested more than 200 levels'],
    ['nested dashes', `${MAP}x:\n${'- '.repeat(100_000)}a`, 'nested more than 200 levels'],
    ['nested JSON', jsonMap(DEEP), 'nested more than 200 levels'],
    ['many values in YAML', `${MAP}x:\n${'- {}\n'.repeat(2_100_000)}`, '4 million lines and values'],
    ['many values in JSON', jsonMap(`[${'0,'.repeat(4_000_000)}0]`), '4 million lines and values'],
    ['many documents', MAP + '---\n'.repeat(500_001), 'limit of 500000 documents'],
  ])('refuses %s', (_, text, message) => {
    expect(run({ 'x.yaml': text }, 'check app.yaml x.yaml')).toMatchObject(withTheRestJudged(message));
  });

  it('refuses them in a folder too, whatever the file holds', () => {
    const { stdout, status } = run({ 'x.yaml': MAP + ALIASES, 'y.json': jsonMap(DEEP) }, 'check .');
    expect([status, stdout.match(/\S+ cannot be read/g)]).toEqual([
      2,
      ['x.yaml cannot be read', 'y.json cannot be read'],
    ]);
  });

  it.each(['[\n---\n', '{"a": [}\n'])('stops at many broken documents like %j', (document) => {
    const { status, stdout } = run({ 'x.yaml': document.repeat(100_000) }, 'check x.yaml');
    expect([status, stdout]).toEqual([2, expect.stringContaining('more than 1000 documents are broken')]);
  });

  it.each([
    ['check x', '64 MiB'],
    ['check app.yaml --config x', '64 MiB'],
    ['check app.yaml --baseline x', '64 MiB'],
    ['check app.yaml --operands x', '64 MiB'],
    ['check chart --values x', '64 MiB'],
    ['check kustomized', '64 MiB'],
    ['check app.yaml --cluster x', '500 MiB'],
    ['check app.yaml --image x', '256 KiB'],
    ['check x.tgz', '100 MiB'],
    ['check large', '100 MiB'],
  ])('refuses a huge file unread: %s', (command, limit) => {
    const huge = { x: 'a'.repeat(512), 'x.tgz': '', 'large/x': '' };
    const files = {
      ...huge,
      ...chartFiles('chart', 'a'),
      ...chartFiles('large', 'a'),
      'kustomized/kustomization.yaml': 'resources: [../x]',
    };
    const grow = (root: string) => Object.keys(huge).map((name) => truncateSync(join(root, name), 2 ** 33));
    expect(run(files, command, grow)).toMatchObject(refusal(`larger than the limit of ${limit}`));
  });

  it.each(['check -', 'fix -', 'check /dev/stdin'])('refuses standard input that never ends: %s', (command) => {
    const result = spawnSync('sh', ['-c', `yes | "$0" "$1" ${command}`, process.execPath, CLI], {
      env: CAPPED,
      encoding: 'utf8',
    });
    expect(result).toMatchObject(refusal('larger than the limit of 64 MiB'));
  });

  it.each([
    ['check /dev/zero', 'larger than the limit of 64 MiB'],
    ['check app.yaml --image /dev/zero', 'it is a pipe or a device'],
    ['diagnose /dev/zero', 'it is a device, which may never end'],
    [`${GENERATE} /dev/zero`, 'it is a device, which may never end'],
    ['check .', 'pipe.yaml: not a regular file'],
    ['check app.yaml --image pipe.yaml', 'it is a pipe or a device'],
    ...[
      'check',
      'diagnose',
      GENERATE,
      ...['config', 'baseline', 'cluster'].map((flag) => `check app.yaml --${flag}`),
    ].map((command) => [`${command} pipe.yaml`, 'nothing was written to this pipe']),
  ])('does not wait for a device or an idle pipe: %s', (command, message) => {
    expect(run({}, command, (cwd) => execFileSync('mkfifo', ['pipe.yaml'], { cwd }))).toMatchObject(refusal(message));
  });

  it.each<[string, Files, string, string]>([
    ['a configuration', { 'sccout.yaml': ALIASES }, 'check app.yaml', 'aliases expand'],
    ['values', chartFiles('c', 'c', { 'values.yaml': ALIASES }), 'check c', 'aliases expand'],
    [
      'a patch in a kustomization',
      { 'k/kustomization.yaml': yamlOf({ patches: [{ patch: ALIASES }] }) },
      'check k',
      'aliases expand',
    ],
    [
      'the settings of a transformer',
      { 'k/kustomization.yaml': 'transformers: [t.yaml]', 'k/t.yaml': ALIASES },
      'check k',
      'k/t.yaml: aliases expand',
    ],
    [
      'a snapshot',
      { x: readFileSync('test/fixtures/snapshot-v1.json', 'utf8').replace('{', `{"x": ${DEEP},`) },
      'check app.yaml --cluster x',
      'nested more than 200 levels',
    ],
    [
      'an image',
      { ...savedImage(Buffer.alloc(1024)), 'image/config': DEEP },
      'check app.yaml --image image',
      'nested too deeply',
    ],
    [
      'a Template',
      { x: template('a'.repeat(100_000), '${A}'.repeat(100_000)) },
      'check x',
      'x:1: parameters expand this Template by more than the limit of 8 million',
    ],
    [
      'an operand',
      { 'x.yaml': `{{ $a := "a" }}${'{{ $a := printf "%s%s" $a $a }}'.repeat(60)}${MAP}` },
      'check app.yaml --operands x.yaml',
      'it fills in more than the limit of 1 million',
    ],
    [
      'Go',
      goFiles(`x := ${'('.repeat(100_000)}1${')'.repeat(100_000)}`),
      'check app.yaml --source go',
      'main.go:3: it is nested deeper than the limit of 500 levels',
    ],
  ])('refuses expansion or nesting in %s', (_, files, command, message) => {
    expect(run(files, command)).toMatchObject(refusal(message));
  });

  it.each<[string, Files, string]>([
    [
      'variables that double in a Dockerfile',
      { x: `FROM a\nENV A=a\n${'ENV A=$A$A\n'.repeat(60)}USER $A\nCMD ${DEEP}` },
      '--image x',
    ],
    ['strings that double in Go', goFiles(`x := "a"\n${'x = x + x\nx += x\n'.repeat(60)}`), '--source go'],
    ['a long chain of strings in Go', goFiles(`x := ${'"f(" +\n'.repeat(10_000)}""`), '--source go'],
    ['nested JSON in a parameter', { x: template(DEEP, '${{A}}') }, 'x'],
    [
      'nested JSON in an annotation',
      {
        x: yamlOf(
          csv({
            annotations: {
              'operatorframework.io/suggested-namespace-template': `{"metadata": {"name": "a", "x": ${DEEP}}}`,
            },
          }),
        ),
      },
      'x',
    ],
  ])('leaves unknown %s', (_, files, more) => {
    expect(run(files, `check app.yaml ${more}`)).toMatchObject({ status: 0, stdout: expect.stringMatching(ADMITTED) });
  });

  it('skips a line of an audit log that is nested too deeply, and says so', () => {
    const deep = logOf([
      event('create routes.route.openshift.io shop', { requestObject: { spec: { tls: { a: 'X' } } } }),
    ]);
    const { stdout, stderr } = run(
      { log: logOf([event('get pods shop')]) + deep.replace('"X"', DEEP) },
      `${GENERATE} log`,
    );
    expect(stdout + stderr).toContain('log:2: 1 line skipped');
  });
});

describe('archives past a limit', () => {
  const chartStart = async () => (await tarOf({ 'c/Chart.yaml': 'name: c\nversion: 1.0.0' })).subarray(0, 1024);
  const stated = async (size: number) => Buffer.concat([await chartStart(), await headerOf('c/x', size)]);

  async function chartWithin(levels: number): Promise<Buffer> {
    const inner = levels > 0 && { 'c/charts/c.tgz': await chartWithin(levels - 1) };
    return gzipSync(await tarOf({ 'c/Chart.yaml': 'name: c\nversion: 1.0.0', ...inner }));
  }

  it.each([
    ['larger than the limit of 100 MiB', async () => gzipWithMebibytes(await stated(2 ** 33), 8192)],
    ['more than 16 MiB follow the end', async () => gzipWithMebibytes(await chartStart(), 8192)],
    ['deeper than the limit of 20 levels', () => chartWithin(21)],
  ])('refuses a chart: %s', async (message, archive) => {
    expect(run({ 'c.tgz': await archive() }, 'check app.yaml c.tgz')).toMatchObject(withTheRestJudged(message));
  });

  it.each([
    ['unpacks to more than the limit of 64 GiB', async () => gzipWithMebibytes(await stated(2 ** 40), 1024)],
    ['unpacks to more than the limit of 64 GiB', async () => zstdFrame(await stated(2 ** 40), { zeroBlocks: 50_000 })],
    ['more than 16 MiB follow the end', async () => zstdFrame(await chartStart(), { zeroBlocks: 50_000 })],
    ['besides layers is larger than the limit of 256 MiB', async () => gzipWithMebibytes('{', 8192, ' ')],
    ['a window of more than 128 MiB', async () => zstdFrame(await chartStart(), { windowBits: 30 })],
    [
      'a window of more than 128 MiB',
      async () => Buffer.concat([17, 30].map((windowBits) => zstdFrame(Buffer.alloc(512), { windowBits }))),
    ],
    ['a path of more than 4096 characters', () => tarOf({ ['a/'.repeat(3000) + 'a']: '' })],
  ])('refuses a layer: %s', async (message, layer) => {
    expect(run(savedImage(await layer()), 'check app.yaml --image image')).toMatchObject(withTheRestJudged(message));
  });

  it('refuses an image of too many layers', () => {
    expect(run(savedImage(Buffer.alloc(1024), 1001), 'check app.yaml --image image')).toMatchObject(
      refusal('limit of 1000 layers'),
    );
  });
});

describe.skipIf(!hasProgram('helm'))('renders past a limit', () => {
  const chart = (body: string) => chartFiles('c', 'c', { 'templates/x.yaml': body });

  it('ends one that never would, and leaves no copy', () => {
    const temporary = folderWith({});
    const endless = chart(
      '{{ $n := until 10000 }}{{ range $n }}{{ range $n }}{{ range $n }}{{ end }}{{ end }}{{ end }}',
    );
    const result = run(endless, 'check app.yaml c', undefined, { SCCOUT_RENDER_SECONDS: '1', TMPDIR: temporary });
    expect(result).toMatchObject(withTheRestJudged('rendering took more than 1 second'));
    expect(readdirSync(temporary)).toEqual([]);
  });

  it('ends one that prints too much', () => {
    const result = run(chart(`${MAP}{{ range until 65 }}#{{ repeat ${MIB} "a" }}\n{{ end }}`), 'check app.yaml c');
    expect(result).toMatchObject(withTheRestJudged('it renders more than 64 MiB'));
  });

  it('refuses a time limit that is no number', () => {
    expect(run(chart(APP), 'check c', undefined, { SCCOUT_RENDER_SECONDS: '2m' })).toMatchObject(
      refusal('SCCOUT_RENDER_SECONDS must be a number'),
    );
  });
});

describe('below the limits', () => {
  const judged = { status: 0, stdout: expect.stringMatching(ADMITTED) };

  it.each([
    ['a file of 64 MiB', () => `${APP}#`.padEnd(64 * MIB, 'a')],
    ['200 levels of YAML', () => `${APP}x: ${nested(199)}`],
    ['200 levels of JSON', () => `${APP}---\n${jsonMap(nested(199))}`],
    ['aliases of 30 million characters', () => `${APP}x: [&a ${'a'.repeat(10_000)}${', *a'.repeat(3000)}]`],
    [
      '20,000 objects',
      () => APP + Array.from({ length: 20_000 }, (_, at) => `---\n${MAP.replace('a}', `a${at}}`)}`).join(''),
    ],
  ])('judges %s', (_, text) => {
    expect(
      run({ 'app.yaml': text() }, 'check app.yaml', undefined, { NODE_OPTIONS: '--max-old-space-size=256' }),
    ).toMatchObject(judged);
  });

  it('streams a layer that is larger than the heap', async () => {
    const layer = gzipWithMebibytes(await headerOf('large', 512 * MIB), 512);
    expect(run(savedImage(layer), 'check app.yaml --image image')).toMatchObject(judged);
  });

  it('streams logs that are larger than the heap', () => {
    const log = (last: string) => ({ log: Buffer.concat([gzipWithMebibytes('', 200, ' '), gzipSync(`\n${last}`)]) });
    expect(run(log(logOf([event('get pods shop')])), `${GENERATE} log`).stdout).toContain('pods');
    expect(run(log('listen tcp :80: bind: permission denied'), 'diagnose log').stdout).toContain(
      'image/privileged-port',
    );
  });

  it('reads a log from a pipe whose writer is slow', () => {
    const script = '"$0" "$1" diagnose <(sleep 1; echo "listen tcp :80: bind: permission denied")';
    expect(spawnSync('bash', ['-c', script, process.execPath, CLI], { encoding: 'utf8' }).stdout).toContain(
      'image/privileged-port',
    );
  });
});
