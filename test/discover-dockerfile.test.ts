import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith, sccout } from './support/files.js';
import { install } from './support/go.js';
import { checked, reportIn } from './support/projects.js';

const OWN_DATA = 'FROM scratch\nRUN mkdir /data && chown 1000:1000 /data && chmod 700 /data\nUSER 1000\nVOLUME /data\n';
const SOUND = 'FROM scratch\nUSER 1000\n';
const building = (...commands: string[]) => `image:\n${commands.map((each) => `\tdocker build ${each}\n`).join('')}`;
const app = (image: string) => ({ 'app.yaml': install([], 'app', { image }) });
const FILES = {
  Dockerfile: OWN_DATA,
  Makefile: building('-t r.example/acme/pot:dev .'),
  ...app('m.example/acme/pot:1'),
};

test('the Dockerfile of an image gives the findings of --image', () => {
  const found = checked(FILES);
  expect(found.used).toEqual(['Dockerfile']);
  expect(found.faults).toEqual([expect.stringMatching(/^image\/.* \/data$/)]);
  expect(found.findings).toEqual(checked(FILES, '--no-discover', '--image', 'Dockerfile').findings);
});

test.each([
  ['no recipe builds it', { Makefile: '' }],
  ["the image is somebody else's of the same name", app('pot:1')],
  [
    'an argument gives it another user',
    { Dockerfile: `${OWN_DATA}ARG ID=1000\nUSER $ID\n`, Makefile: building('--build-arg ID=2 -t acme/pot .') },
  ],
  ['another stage is built', { Makefile: building('--target tests -t r.example/acme/pot .') }],
  [
    'two may build it',
    {
      Makefile: building('-f a.Dockerfile -t acme/pot .', '-f b.Dockerfile -t acme/pot .'),
      'a.Dockerfile': OWN_DATA,
      'b.Dockerfile': OWN_DATA,
    },
  ],
])('no Dockerfile is used if %s', (_, files) => {
  expect(checked({ ...FILES, ...files })).toMatchObject({ used: [], faults: [] });
});

test('a tag chooses among variants, and kustomize may rename the image', () => {
  const variants = {
    Makefile: building('-t acme/pot:1 .', '-f Dockerfile.ubi -t acme/pot:1-ubi .'),
    'Dockerfile.ubi': SOUND,
  };
  expect(checked({ ...FILES, ...variants, ...app('acme/pot:1-ubi') }).used).toEqual(['Dockerfile.ubi']);
  const renamed = {
    Dockerfile: SOUND,
    Makefile: building('-t controller:latest .'),
    'config/app.yaml': app('controller')['app.yaml'],
    'config/kustomization.yaml': 'resources: [app.yaml]\nimages: [{name: controller, newName: r.example/acme/pot}]\n',
  };
  expect(checked(renamed).used).toEqual(['Dockerfile']);
});

test('--image wins', () => {
  expect(checked({ ...FILES, other: SOUND }, '--image', 'other')).toMatchObject({ used: [], faults: [] });
});

test('one that cannot be read is not judged, and is no error', () => {
  const report = checked({ ...FILES, Dockerfile: 'USER 1000\n' });
  expect(report).toMatchObject({ complete: true, faults: [], unjudged: [{ file: 'Dockerfile' }] });
});

test('fix proposes a change of it, and does not save that', () => {
  const cwd = folderWith(FILES);
  expect(sccout(['fix', '.', '--write'], { cwd }).stdout).toContain('Dockerfile');
  expect(readFileSync(join(cwd, 'Dockerfile'), 'utf8')).toBe(OWN_DATA);
});

test('no recipe is read through a link, and variables that grow without end do no harm', () => {
  const outside = folderWith({ 'workflows/ci.yml': 'run: docker build -t acme/pot .\n' });
  const cwd = folderWith({ ...FILES, Makefile: `A = ${'$(A)'.repeat(400)}\n${building('-t $(A) .')}` });
  symlinkSync(outside, join(cwd, '.github'));
  expect(reportIn(cwd, 'check', '.').installs[0].discovered).toBeUndefined();
});
