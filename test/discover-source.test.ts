import { expect, test } from 'vitest';
import { isBuiltWith, isNamedForLinux } from '../src/source/go/reading/constraints.js';
import { folderWith } from './support/files.js';
import { install } from './support/go.js';
import { checked, deleting, MODULE, reportIn } from './support/projects.js';

const TWO = { ...MODULE, 'cmd/brew/main.go': deleting('Pods'), 'cmd/pour/main.go': deleting('Secrets') };
const running = (container: object) => ({ 'app.yaml': install([], 'some-operator', container) });
const [PODS, SECRETS] = ['pods', 'secrets'].map((resource) => [`rbac/missing-permission ${resource}`]);
const DOCKERFILE = 'FROM scratch\nCOPY bin/pour /manager\nUSER 65532\nENTRYPOINT ["/manager"]\n';

test.each([
  ['its command', { command: ['/usr/bin/pour'] }, {}],
  ['a command behind a shell', { command: ['sh', '-c', 'cd /; exec /pour'] }, {}],
  ['the name of its image', { image: 'r.example/x/pour:1' }, {}],
  [
    'a Makefile with variables',
    { command: ['tap'] },
    {
      Makefile:
        'ifeq ($(DEBUG),1)\nBIN = dbg\nelse\nBIN = tap\nendif\nall:\n\t$(GO) build -ldflags "-X a/b.c=1" -o bin/$(BIN) ./cmd/pour\n',
    },
  ],
  ['GoReleaser', { command: ['tap'] }, { '.goreleaser.yaml': 'builds:\n- {main: ./cmd/pour/main.go, binary: tap}\n' }],
  ['ko', { image: 'ko://example.com/acme/teapot/cmd/pour' }, {}],
  ["Kubebuilder's layout", { image: 'controller:latest', command: ['/manager'] }, { Dockerfile: DOCKERFILE }],
  [
    'the image that a Makefile builds',
    { image: 'r.example/x/spout:2' },
    { Dockerfile: DOCKERFILE, Makefile: 'IMG ?= r.example/x/spout:$(V)\nimage:\n\t$(TOOL) build -t ${IMG} .\n' },
  ],
  [
    'the image that a workflow builds',
    { image: 'r.example/x/spout:2' },
    {
      'build/pour.Dockerfile': DOCKERFILE,
      '.github/workflows/ci.yml': `env:\n  IMAGE: r.example/x/spout\njobs:\n  a:\n    steps:
    - uses: docker/metadata-action@v5\n      with:\n        images: \${{ env.IMAGE }}
    - uses: docker/build-push-action@v6\n      with:\n        file: build/pour.Dockerfile\n        tags: \${{ steps.meta.outputs.tags }}\n`,
    },
  ],
  [
    'Skaffold',
    { image: 'spout' },
    { 'img/Dockerfile': DOCKERFILE, 'skaffold.yaml': 'build:\n  artifacts:\n  - {image: spout, context: img}\n' },
  ],
  [
    'the flags that it is given',
    { image: 'r.example/acme/all', args: ['--cups=2', '--milk', '--sugar'] },
    {
      'cmd/pour/flags.go':
        'package main\nvar a, b, c = flag.Int("cups", 1, ""), flag.Bool("milk", false, ""), flag.Bool("sugar", false, "")\n',
    },
  ],
])('a program is found by %s', (_, container, files) => {
  const { faults, used } = checked({ ...TWO, ...running(container), ...files });
  expect([faults, used[0]]).toEqual([SECRETS, 'the Go program cmd/pour']);
});

test.each([
  ['r.example/x/teapot:1', PODS],
  ['r.example/x/teapot-operator', PODS],
  ['r.example/teapot/operator', PODS],
  ['r.example/x/teapot-operator-ui', []],
  ['r.example/x/other-operator', []],
])('the only program of the module teapot, and the image %s', (image, faults) => {
  expect(checked({ ...MODULE, 'cmd/main.go': deleting('Pods'), ...running({ image }) }).faults).toEqual(faults);
});

test("somebody else's /manager is not this one, and the source is named once", () => {
  const other = install([], 'other', { image: 'r.example/else/where', command: ['/manager'] });
  const { faults, unjudged } = checked({ ...MODULE, 'cmd/manager/main.go': deleting('Pods'), 'app.yaml': other });
  expect([faults, unjudged]).toMatchObject([[], [{ file: 'go.mod', holds: 'pods' }]]);
});

test('each module of a repository goes with its own install, and uses the packages of the others', () => {
  const project = (name: string, resource: string) => ({
    [`${name}/go.mod`]: `module example.com/${name}\n`,
    [`${name}/cmd/manager/main.go`]: `package main\nimport "example.com/lib/${name}"\nfunc main() { ${name}.Run() }\n`,
    [`lib/${name}/run.go`]: deleting(resource)
      .replace('package main', `package ${name}`)
      .replace('func main', 'func Run'),
    [`${name}/config/app.yaml`]: install([], name, { image: 'controller:latest', command: ['/manager'] }),
    [`${name}/config/kustomization.yaml`]: 'resources: [app.yaml]\n',
  });
  const files = { 'lib/go.mod': 'module example.com/lib\n', ...project('a', 'Pods'), ...project('b', 'Secrets') };
  const errors = checked(files).findings.filter(({ severity }) => severity === 'error');
  expect(errors.map((each) => `${each.install} ${each.subject}`)).toEqual(['a/config pods', 'b/config secrets']);
});

test('Go that does not parse is not judged, and is no error, unless the source was named', () => {
  const files = { ...TWO, 'cmd/pour/bad.go': 'package main\nfunc {{\n', ...running({ command: ['pour'] }) };
  expect(checked(files)).toMatchObject({ complete: true, faults: SECRETS, unjudged: [{ file: 'cmd/pour/bad.go' }] });
  expect(checked(files, '--source', '.').complete).toBe(false);
});

test('discovery can be turned off, for all installs or for one', () => {
  const files = { ...TWO, ...running({ command: ['pour'] }) };
  const subjects = (text: string) =>
    reportIn(folderWith({ ...files, 'sccout.yaml': text }), 'check').findings.map(({ subject }) => subject);
  expect(checked(files, '--no-discover')).toMatchObject({ used: [], faults: [], unjudged: [] });
  expect(checked(files, '--exclude', 'pour/').faults).toEqual([]);
  expect(subjects('installs:\n- path: app.yaml\n')).toEqual(['secrets']);
  expect(subjects('discover: false\n')).toEqual([]);
  expect(subjects('installs:\n- {path: app.yaml, discover: false}\n')).toEqual([]);
});

test.each([
  ['//go:build vendor', false],
  ['//go:build !vendor', true],
  ['//go:build linux && (arm64 || amd64)', true],
  ['//go:build !(linux || darwin)', false],
  ['//go:build fips && go1.21', true],
  ['// +build darwin linux,!e2e', true],
  ['// +build linux\n// +build tools', false],
  ['// Not a constraint.', true],
])('%j holds on Linux with the tag fips: %s', (head, holds) => {
  expect(isBuiltWith(`${head}\r\n\r\npackage main\n//go:build ignore\n`, new Set(['fips']))).toBe(holds);
});

test("a file's name can keep it out of a build for Linux", () => {
  const names = ['a_linux.go', 'a_windows.go', 'a_linux_arm64.go', 'a_amd64.go', 'a_test.go', 'windows.go', '_a.go'];
  expect(names.filter(isNamedForLinux)).toEqual(['a_linux.go', 'a_amd64.go', 'windows.go']);
});
