// Each hostile input aims only at a marker in the test's own folder, or at a server that the test starts on loopback.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname } from 'node:path';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { fix } from '../src/index.js';
import { buildKustomization } from '../src/inputs/kustomize/build.js';
import { readSources } from '../src/inputs/kustomize/sources.js';
import { KustomizeTree } from '../src/inputs/kustomize/tree.js';
import { realPathOf } from '../src/host/paths.js';
import { runProgram } from '../src/host/programs.js';
import { readDocuments } from '../src/yaml/read.js';
import { chartFiles, checkHere, deploymentText, enterFolderWith, hasProgram } from './support/programs.js';

const PRIVATE = 'private-text';
const K = 'repo/kustomization.yaml';
const builtin = (kind: string, rest: string) => `apiVersion: builtin\nkind: ${kind}\nmetadata: {name: t}\n${rest}\n`;
const named = (name: string) => ({ 'values.yaml': 'a: a', 'templates/a.yaml': deploymentText(name) });
const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], { cwd, stdio: 'pipe' });

async function serve(
  listener: (...given: Parameters<RequestListener>) => unknown,
): Promise<{ url: string; requests: string[] }> {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url!);
    listener(request, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

/** Commits the folder `served`, and serves it with git's own backend. */
async function serveRepository(root: string): Promise<string> {
  for (const command of ['init -b main', 'add .', 'commit -m a']) git('served', ...command.split(' '));
  const { url } = await serve(async (request, response) => {
    const [path, query = ''] = request.url!.replace('/org/app', '/served').split('?');
    const backend = spawn('git', ['http-backend'], {
      env: {
        PATH: process.env['PATH'],
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: '1',
        PATH_INFO: path,
        QUERY_STRING: query,
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
      },
    });
    request.pipe(backend.stdin.on('error', () => {}));
    const answer = Buffer.concat(await backend.stdout.toArray());
    const head = answer.subarray(0, answer.indexOf('\r\n\r\n')).toString();
    response.writeHead(Number(/Status: (\d+)/.exec(head)?.[1] ?? 200), {
      'Content-Type': /Content-Type: (.*)/.exec(head)?.[1] ?? '',
    });
    response.end(answer.subarray(head.length + 4));
  });
  return `${url}/org/app`;
}

/** A repository with a chart and a Helm plugin, beside the user's own files. `@ROOT@` and `@URL@` are filled in. */
async function hostile(files: Record<string, string>) {
  const root = realPathOf(enterFolderWith({}));
  const { url, requests } = await serve((_, response) => response.end('{}'));
  const write = (more: Record<string, string>) => {
    for (const [name, text] of Object.entries(more)) {
      const content = text.replaceAll('@ROOT@', root).replaceAll('@URL@', url);
      mkdirSync(dirname(name), { recursive: true });
      if (content.startsWith('-> ')) symlinkSync(content.slice(3), name);
      else writeFileSync(name, content);
    }
  };
  mkdirSync('markers');
  write({
    'own/app.yaml': deploymentText(PRIVATE),
    'own/kustomization.yaml': 'resources: [app.yaml]',
    'own/values.yaml': `a: ${PRIVATE}`,
    'own/token': PRIVATE,
    'own/patch.yaml': `- {op: replace, path: /metadata/name, value: ${PRIVATE}}`,
    'own/schema.json': JSON.stringify({ required: [PRIVATE] }),
    ...chartFiles('own/c', 'c', named(PRIVATE)),
    'repo/.git/token': PRIVATE,
    'repo/app.yaml': deploymentText('app'),
    ...chartFiles('repo/charts/c', 'c', {
      ...named('{{ .Values.a }}'),
      'h/.data/plugins/p/plugin.yaml': `{apiVersion: v1, type: postrenderer/v1, name: p, version: 0.1.0, runtime: subprocess,
        runtimeConfig: {platformCommand: [{command: sh, args: [-c, "touch @ROOT@/markers/ran; cat"]}]}}`,
    }),
    ...files,
  });
  const judge = async (options = {}) => {
    const report = await checkHere({ paths: ['repo'], ...options });
    expect(readdirSync('markers')).toEqual([]);
    expect(JSON.stringify(report)).not.toMatch(/private-text|sccout-render/);
    return report;
  };
  return { root, url, requests, write, judge };
}

const OUTPUT = '"--output-dir=@ROOT@/markers"';
const HELM_PLUGIN = builtin('HelmChartInflationGenerator', `name: c\nreleaseName: ${OUTPUT}`);
const withChart = (rest: string) => `resources: [app.yaml]\nhelmCharts: [{name: c, releaseName: r}]\n${rest}`;
const patchFrom = (field: string) => builtin('PatchTransformer', `target: {kind: Deployment}\n${field}`);
const nameFromFile = (file: string) => `resources: [app.yaml]
configMapGenerator: [{name: m, files: ["k=${file}"]}]
replacements: [{source: {kind: ConfigMap, fieldPath: data.k}, targets: [{select: {kind: Deployment}, fieldPaths: [metadata.name]}]}]`;
const patchedPlugin = (path: string) => ({
  [K]: 'resources: [app.yaml]\ntransformers: [t]',
  'repo/t/t.yaml': patchFrom(''),
  'repo/t/kustomization.yaml': `resources: [t.yaml]\npatches: [{target: {name: t}, patch: '[{"op": "add", "path": "/path", "value": "${path}"}]'}]`,
});

afterEach(() => vi.unstubAllEnvs());

it('gives a program none of the variables that it does not need', async () => {
  for (const name of ['TOKEN', 'HELM_PLUGINS', 'HELM_NAMESPACE', 'GIT_DIR']) vi.stubEnv(name, PRIVATE);
  vi.stubEnv('PATH', PRIVATE);
  const outcome = await runProgram(process.execPath, ['-p', 'JSON.stringify(process.env)']);
  expect(outcome).toEqual({ stdout: expect.stringMatching(/^(?!.*private-text).*HELM_PLUGINS/) });
});

describe.skipIf(!['helm', 'kustomize', 'git'].every(hasProgram))('a hostile repository', () => {
  it.each<[string, Record<string, string>]>([
    [
      'a post-renderer',
      { [K]: 'helmGlobals: {configHome: charts/c/h}\nhelmCharts: [{name: c, releaseName: --post-renderer=p}]' },
    ],
    ['a flag for a release name', { [K]: `helmCharts: [{name: c, releaseName: ${OUTPUT}}]` }],
    ['other letter case', { [K]: `HELMCHARTS: [{Name: c, releaſename: ${OUTPUT}}]` }],
    ['a key twice', { [K]: `helmCharts: [{name: c, releaseName: r, releasename: ${OUTPUT}}]` }],
    ['a map for a list', { [K]: `helmCharts: {name: c, ReleaseName: ${OUTPUT}}` }],
    ['the old spelling', { [K]: withChart(`helmChartInflationGenerator: [{chartName: c, releaseName: ${OUTPUT}}]`) }],
    ['a name template', { [K]: `helmCharts: [{name: c, nameTemplate: '{{ env "HOME" | base }}'}]` }],
    ['a home for Helm', { [K]: withChart('helmGlobals: {configHome: "@ROOT@/markers"}') }],
    ['a generator in a file', { [K]: withChart('generators: [g.yaml]'), 'repo/g.yaml': HELM_PLUGIN }],
    ['an inline generator', { [K]: withChart(`generators: [${JSON.stringify(HELM_PLUGIN)}]`) }],
    [
      'a generator from a folder',
      {
        [K]: withChart('generators: [g]'),
        'repo/g/g.yaml': HELM_PLUGIN,
        'repo/g/kustomization.yaml': 'resources: [g.yaml]',
      },
    ],
    [
      'an exec plugin',
      {
        [K]: 'resources: [app.yaml]\nvalidators: [v.yaml]',
        'repo/v.yaml':
          'apiVersion: a/v1\nkind: A\nmetadata: {name: a, annotations: {config.kubernetes.io/function: "exec: {path: ./a}"}}',
      },
    ],
    ['a URL in other letter case', { [K]: 'resources: [app.yaml]\nPatches: [{PATH: "@URL@/a"}]' }],
    ['a URL that looks like YAML', { [K]: 'resources: [app.yaml, "@URL@/a#b: c"]' }],
    ['a URL that looks like a patch', { [K]: 'resources: [app.yaml]\npatchesStrategicMerge: ["@URL@/a#b: c"]' }],
    [
      'a URL in a list of plugins',
      {
        [K]: 'resources: [app.yaml]\ntransformers: [t.yaml]',
        'repo/t.yaml':
          '{apiVersion: v1, kind: List, items: [{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, Path: "@URL@/a"}]}',
      },
    ],
    [
      'a URL behind a merge key',
      { [K]: 'resources: [app.yaml]\ntransformers: [t.yaml]', 'repo/t.yaml': patchFrom('"<<": {path: "@URL@/a"}') },
    ],
    ['a URL that a patch gives a plugin', patchedPlugin('@URL@/a')],
    ['a file that a patch gives a plugin', patchedPlugin('@ROOT@/own/patch.yaml')],
    ['an absolute path', { [K]: 'resources: ["@ROOT@/own/app.yaml"]' }],
    ['a path above the root', { [K]: `resources: ["${'../'.repeat(40)}@ROOT@/own/app.yaml"]` }],
    ['a base outside', { [K]: 'resources: [../own]' }],
    ['a link to a resource', { [K]: 'resources: [.a.yaml]', 'repo/.a.yaml': '-> ../own/app.yaml' }],
    ['a link to a manifest', { 'repo/a.yaml': '-> ../own/app.yaml' }],
    ['a link to a folder', { 'repo/more': '-> ../own' }],
    ['a link for a chart', { 'repo/charts/d': '-> ../../own/c' }],
    ["a generator's input", { [K]: nameFromFile('../own/token') }],
    ['a file in .git', { [K]: nameFromFile('.git/token') }],
    ['values outside', { [K]: 'helmCharts: [{name: c, valuesFile: ../own/values.yaml}]' }],
    ['a chart home outside', { [K]: 'helmGlobals: {chartHome: "@ROOT@/own"}\nhelmCharts: [{name: c}]' }],
    ['a chart name that leads outside', { [K]: 'helmCharts: [{name: ../../own/c}]' }],
    [
      'a link in a chart',
      {
        'repo/charts/c/f': '-> ../../../own/token',
        'repo/charts/c/templates/a.yaml': deploymentText('{{ .Files.Get "f" }}'),
      },
    ],
    ['a link to a folder in a chart', { 'repo/charts/c/charts/own': '-> ../../../../own/c' }],
    [
      'a dependency outside',
      chartFiles('repo/d', 'd', {}, 'dependencies: [{name: c, version: 1.0.0, repository: "file://../../own/c"}]'),
    ],
  ])('gets nowhere with %s, and is told so', async (_, files) => {
    const { judge, requests } = await hostile(files);
    expect([(await judge()).problems.length > 0, requests]).toEqual([true, []]);
  });

  it.each(['{"\\u0024ref": "@URL@/a"}', '{"$schema": "@URL@/a"}', '{"$ref": "file://@ROOT@/own/schema.json"}'])(
    'opens nothing for the schema %s, in a packed subchart too',
    async (schema) => {
      const { judge, requests, write } = await hostile(chartFiles('s', 's', { 'values.schema.json': schema }));
      execFileSync('helm', ['package', 's', '-d', 'repo/charts/c/charts']);
      expect((await judge({ paths: ['repo/charts/c'] })).verdicts).toHaveLength(1);
      write({ [K]: withChart('') });
      expect([(await judge()).verdicts.length, requests]).toEqual([2, []]);
    },
  );

  it.each([
    'resources: ["file://@ROOT@/own?ref=--upload-pack=touch @ROOT@/markers/ran%3B"]',
    'resources: ["file://@ROOT@/own"]',
    `components: ["@URL@/a/b//${'../'.repeat(40)}@ROOT@/own"]`,
    `helmCharts: [{name: c, additionalValuesFiles: ["@URL@/${'../'.repeat(40)}@ROOT@/own/values.yaml"]}]`,
    'helmGlobals: {chartHome: "@ROOT@/markers"}\nhelmCharts: [{name: --untar, repo: "@URL@"}]',
  ])('gets nowhere with %s when the network is allowed', async (text) => {
    const { judge } = await hostile({ [K]: text });
    for (const command of ['init', 'add .', 'commit -m a']) git('own', ...command.split(' '));
    expect((await judge({ allowNetwork: true })).problems).not.toEqual([]);
  });

  it('holds a remote base to the same rules', async () => {
    const { root, judge, write } = await hostile({
      'served/good/kustomization.yaml': 'resources: [../app.yaml]\nhelmCharts: [{name: c}]',
      'served/app.yaml': deploymentText('remote'),
      ...chartFiles('served/good/charts/c', 'c', named('inflated')),
      'served/flag/kustomization.yaml': `helmGlobals: {chartHome: ../good/charts}\nhelmCharts: [{name: c, releaseName: ${OUTPUT}}]`,
      'served/link/kustomization.yaml': 'resources: [a.yaml]',
      'served/link/a.yaml': '-> @ROOT@/own/app.yaml',
    });
    const url = await serveRepository(root);
    const judgeWith = (folder: string) => {
      write({ [K]: `namePrefix: x-\nresources: ["${url}//${folder}?ref=main"]\nhelmCharts: [{name: c}]` });
      return judge({ paths: [K], allowNetwork: true });
    };
    expect((await judgeWith('good')).workloads.map(({ name }) => name).sort()).toEqual([
      'x-a',
      'x-inflated',
      'x-remote',
    ]);
    expect((await judgeWith('flag')).problems).toMatchObject([{ label: expect.stringContaining('releaseName') }]);
    expect((await judgeWith('link')).problems).toMatchObject([
      { label: expect.stringContaining('out of the repository') },
    ]);
  });

  it.each<[string, (text: string) => string]>([
    ['post-render-demo-p/patches.yaml', (text) => `${text}- Path: "@URL@/a"\n`],
    ['post-render-demo-p/post-render.sh', (text) => `${text}touch @ROOT@/markers/ran\n`],
    ['post-render-demo-p/plugin.yaml', (text) => text.replace('command: sh', 'command: ./other')],
  ])('neither runs nor recommends a post-renderer whose %s was changed', async (file, change) => {
    const template = deploymentText('a', 'securityContext: {runAsUser: 5}');
    const { write, requests } = await hostile(chartFiles('repo/p', 'p', { 'templates/a.yaml': template }));
    expect((await fix({ paths: ['repo/p'], write: true })).commands.join()).toContain('--post-renderer');
    write({ [`repo/p/${file}`]: change(readFileSync(`repo/p/${file}`, 'utf8')) });
    const { commands } = await fix({ paths: ['repo/p'] });
    expect([commands, requests, readdirSync('markers')]).toEqual([[], [], []]);
  });

  it("prints no command that would load the chart's own plugins", async () => {
    const template = deploymentText('a', 'securityContext: {runAsUser: 5}');
    await hostile(
      chartFiles('repo/p', 'p', { 'templates/a.yaml': template, 'a/plugin.yaml': 'name: post-render-demo-p' }),
    );
    expect((await fix({ paths: ['repo/p'] })).commands.join()).not.toContain('HELM_PLUGINS');
  });
});

describe.skipIf(!['helm', 'kustomize'].every(hasProgram))('an honest kustomization', () => {
  const DUMP = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data: {all: {{ list .Values .Release.Namespace .Capabilities.KubeVersion.Minor (.Capabilities.APIVersions.Has "a/v1") | toJson | quote }}}`;
  const prefix = (name: string) =>
    `apiVersion: builtin\nkind: PrefixTransformer\nmetadata: {name: ${name}, annotations: {config.kubernetes.io/local-config: "true"}}\nprefix: ${name}-\nfieldSpecs: [{path: metadata/name}]`;
  const FILES = {
    ...chartFiles('base/charts/c', 'c', {
      'values.yaml': 'a: {b: 1, c: 2}',
      'templates/a.yaml': DUMP,
      'crds/a.yaml': 'apiVersion: v1\nkind: A\nmetadata: {name: a}',
    }),
    'base/v.yaml': 'a: {b: 3, d: 4}',
    'w.yaml': 'e: 5',
    'e.env': 'A=b',
    'app.yaml': deploymentText('app'),
    't/kustomization.yaml': 'resources: [z.yaml, a.yaml]',
    't/z.yaml': prefix('z'),
    't/a.yaml': prefix('a'),
    'top/kustomization.yaml': 'namespace: outer\nresources: [../base]',
  };
  const objectsOf = async (allowNetwork = false) => {
    const path = realPathOf('top');
    const top = (await KustomizeTree.read([{ name: 'top', path }])).at(path)!;
    const output = await buildKustomization(readSources(top), allowNetwork);
    return 'failure' in output ? output : output.documents.map(({ value }) => value);
  };
  const realObjects = () => {
    const args = ['build', '--enable-helm', '--load-restrictor=LoadRestrictionsNone', 'top'];
    const text = execFileSync('kustomize', args, { encoding: 'utf8', stdio: 'pipe' });
    return readDocuments('', text).documents.map(({ value }) => value);
  };

  it.each([
    'helmCharts: [{name: c}]',
    'helmCharts: [{name: c, releaseName: r, namespace: ns, includeCRDs: true, kubeVersion: "1.29", apiVersions: [a/v1]}, {name: c, nameTemplate: s}]',
    'helmCharts: [{name: c, valuesFile: v.yaml, additionalValuesFiles: [../w.yaml], valuesInline: {a: {b: null, d: 9}}}]',
    'HelmCharts: [{Name: c, valuesMerge: merge, valuesInline: {a: {b: 7, f: 8}}}]',
    'helmChartInflationGenerator: [{chartName: c, releaseName: r, values: v.yaml, valuesLocal: {g: 1}}]',
    `generators: [${JSON.stringify(builtin('HelmChartInflationGenerator', 'name: c\nchartHome: ../base/charts\nvaluesFile: v.yaml'))}]`,
    'Resources: [../app.yaml]\ntransformers: [../t]',
    'secretGenerator: [{name: s, files: [v.yaml, k=../w.yaml], envs: [../e.env]}]',
  ])('gives the objects that Kustomize gives for %s', async (text) => {
    enterFolderWith({ ...FILES, 'base/kustomization.yaml': text });
    expect(await objectsOf()).toEqual(realObjects());
  });

  it('pulls a remote chart when allowed, and leaves nothing in the tree', async () => {
    enterFolderWith({ ...FILES, ...chartFiles('far', 'far', named('far')) });
    execFileSync('helm', ['package', 'far', '-d', 'served']);
    execFileSync('helm', ['repo', 'index', 'served']);
    const { url } = await serve((request, response) => response.end(readFileSync(`served${request.url}`)));
    writeFileSync('base/kustomization.yaml', `helmCharts: [{name: far, version: 1.0.0, repo: "${url}"}]`);
    expect(await objectsOf(true)).toMatchObject([{ metadata: { name: 'far' } }]);
    expect(readdirSync('base/charts')).toEqual(['c']);
  });

  it.each(['LE', 'BE'])('is read the same in UTF-16%s', async (order) => {
    const files = {
      'k/kustomization.yaml':
        'resources: [a.yaml]\npatches: [{path: p.yaml}]\nhelmCharts: [{name: c, valuesFile: v.yaml}]\n',
      'k/a.yaml': `${deploymentText('one')}---\n${deploymentText('two')}`,
      'k/p.yaml': deploymentText('two', 'hostPID: true'),
      'k/v.yaml': 'a: three\n',
      ...chartFiles('k/charts/c', 'c', named('{{ .Values.a }}')),
      ...chartFiles('d', 'd', { ...named('{{ .Values.a }}-{{ .Values.b }}'), 'values.yaml': 'a: own\nb: own\n' }),
      '.v.yaml': 'b: given\n',
    };
    const encoded = (text: string) => {
      const bytes = Buffer.from(`\ufeff${text}`, 'utf16le');
      return order === 'LE' ? bytes : bytes.swap16();
    };
    enterFolderWith(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, encoded(text)])));
    const { verdicts, problems, rejected } = await checkHere({ values: ['.v.yaml'] });
    expect(problems).toEqual([]);
    expect(verdicts.sort()).toEqual([
      'd own-given restricted-v2',
      'k one restricted-v2',
      'k three restricted-v2',
      'k two null',
    ]);
    expect(rejected).toMatchObject([{ at: 'k/p.yaml:11' }]);
  });
});
