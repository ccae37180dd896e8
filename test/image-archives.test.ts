import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith } from './support/files.js';
import {
  addBlob,
  blobFile,
  jsonIn,
  layoutWith,
  loaded,
  manifestOf,
  run,
  skopeoCopy,
  WITH_CAPABILITIES,
} from './support/images.js';
import { checkObjects, deployment } from './support/manifests.js';
import { hasProgram } from './support/programs.js';

const LONG = `srv/${'long-name/'.repeat(30)}`;
const OWNED = ['--owner=1000650123', '--group=1001'];

const sample = () =>
  layoutWith(
    [
      {
        texts: { 'etc/passwd': 'root:x:0:0::/root:/bin/sh\napp:x:1000650123:1001::/home/app:/bin/sh\n' },
        entries: ['run/', 'var/run -> ../run', 'gone/below/', 'opaque/old/', LONG, 'loop -> loop'],
      },
      { entries: ['bin/server', 'bin/removed', 'bin/replaced'], tar: WITH_CAPABILITIES },
      { entries: ['var/lib/app/', 'run/app/', 'home/app/', 'opt/app/', 'opt/app/main.js'], tar: OWNED },
      { entries: ['.wh.gone', 'opaque/new/', 'opaque/.wh..wh..opq', 'bin/.wh.removed', 'bin/replaced'] },
    ],
    [
      '--config.user=app',
      '--config.volume=/var/run/app',
      '--config.exposedports=80/tcp',
      '--config.entrypoint=/bin/server',
    ],
  );

/** Each writes `out` from the layout. */
const FORMATS: Record<string, (root: string) => unknown> = {
  'an OCI layout with gzip layers': (root) => run(root, 'mv', 'oci', 'out'),
  'an OCI layout with zstd layers': (root) => {
    skopeoCopy(root, '--dest-compress-format=zstd', 'oci:oci:app', 'oci:out:app');
    expect(manifestOf(join(root, 'out')).layers[0].mediaType).toContain('zstd');
  },
  'an OCI layout with zstd:chunked layers': (root) =>
    skopeoCopy(root, '--dest-compress-format=zstd:chunked', 'oci:oci:app', 'oci:out:app'),
  'an oci-archive': (root) => skopeoCopy(root, 'oci:oci:app', 'oci-archive:out'),
  'a docker-archive': (root) => skopeoCopy(root, 'oci:oci:app', 'docker-archive:out:app:1'),
  'a gzipped docker-archive': (root) => {
    skopeoCopy(root, 'oci:oci:app', 'docker-archive:plain');
    writeFileSync(join(root, 'out'), run(root, 'gzip', '-c', 'plain'));
  },
  'an oci-archive in zstd': (root) => {
    skopeoCopy(root, 'oci:oci:app', 'oci-archive:plain');
    run(root, 'zstd', 'plain', '-o', 'out');
  },
};

describe.skipIf(!['umoci', 'skopeo', 'zstd'].every(hasProgram))('images that real tools wrote', () => {
  test.each(Object.keys(FORMATS))('reads %s', async (format) => {
    const root = sample();
    FORMATS[format](root);
    const { image, problem } = await loaded(root, 'out');
    expect(problem).toBeUndefined();
    expect(image).toMatchObject({
      isComplete: true,
      user: { value: 'app' },
      entrypoint: ['/bin/server'],
      ports: [{ port: 80 }],
      hasPasswd: true,
      capableFiles: [{ path: '/bin/server', capabilities: ['NET_BIND_SERVICE', 'BPF'], isEffective: true }],
      writes: [{ path: '/run/app' }, { path: '/var/lib/app' }],
    });
    expect(image.directories.get('/var/lib/app')).toMatchObject({ uid: 1000650123, gid: 1001, mode: 0o755 });
    expect([...image.directories.keys()].filter((path) => /gone|opaque/.test(path))).toEqual([
      '/opaque',
      '/opaque/new',
    ]);
    expect(image.directories.has(`/${LONG.slice(0, -1)}`)).toBe(true);
  });

  test('judges it against the admitted pod, and follows links to a mount', async () => {
    const mounted = deployment(
      { volumes: [{ name: 'run', emptyDir: {} }] },
      { volumeMounts: [{ name: 'run', mountPath: '/var/run/app/' }] },
    );
    const { findings } = await checkObjects([mounted], { images: [join(sample(), 'oci')] });
    expect(findings.map(({ rule, subject }) => `${rule} ${subject}`).sort()).toEqual([
      'image/file-capability /bin/server',
      'image/privileged-port 80',
      'image/unwritable-path /var/lib/app',
    ]);
  });

  test('reads GNU long names and binary numbers', async () => {
    const root = layoutWith([{ entries: [LONG], tar: ['--format=gnu', ...OWNED] }]);
    const { image } = await loaded(root, 'oci');
    expect(image.directories.get(`/${LONG.slice(0, -1)}`)?.uid).toBe(1000650123);
    expect(image.hasPasswd).toBe(false);
  });

  test('takes amd64 from an image for several platforms, and refuses several images', async () => {
    const root = layoutWith([{ entries: ['data/'] }], ['--config.user=64']);
    run(root, 'umoci', 'config', '--image=oci:app', '--tag=arm', '--architecture=arm64', '--config.user=7');
    expect((await loaded(root, 'oci')).problem).toBe('it holds 2 images, and only one can be meant');

    const [layout, indexFile] = [join(root, 'oci'), join(root, 'oci/index.json')];
    const manifests = jsonIn(indexFile)
      .manifests.toReversed()
      .map(({ annotations, ...descriptor }) => ({
        ...descriptor,
        platform: { os: 'linux', architecture: Object.values(annotations).includes('arm') ? 'arm64' : 'amd64' },
      }));
    expect(manifests[0].platform.architecture).toBe('arm64');
    const index = { schemaVersion: 2, mediaType: 'application/vnd.oci.image.index.v1+json', manifests };
    writeFileSync(indexFile, JSON.stringify(index));
    expect((await loaded(layout)).image?.user).toEqual({ value: '64' });

    writeFileSync(indexFile, JSON.stringify({ schemaVersion: 2, manifests: [addBlob(layout, index)] }));
    skopeoCopy(root, '--all', 'oci:oci', 'oci-archive:all.tar');
    expect((await loaded(root, 'all.tar')).image?.user).toEqual({ value: '64' });
  });

  test.each(Object.keys(FORMATS))('says that %s is cut off', async (format) => {
    const root = sample();
    FORMATS[format](root);
    const out = join(root, 'out');
    const file = statSync(out).isFile() ? out : blobFile(out, manifestOf(out).layers[0]);
    const { size } = statSync(file);
    for (const share of [0.7, 0.5, 0.3]) {
      truncateSync(file, Math.floor(size * share) | 1);
      expect((await loaded(out)).problem).toMatch(/cut off|damaged|missing|holds no image/);
    }
  });

  test('says what is damaged or missing', async () => {
    const layout = join(sample(), 'oci');
    const { config, layers } = manifestOf(layout);
    writeFileSync(blobFile(layout, config), '{}');
    expect((await loaded(layout)).problem).toMatch(/does not match its digest/);

    const bytes = readFileSync(blobFile(layout, layers[1]));
    writeFileSync(blobFile(layout, layers[1]), bytes.fill(7, 40, 60));
    expect((await loaded(layout)).problem).toMatch(/damaged/);

    rmSync(blobFile(layout, layers[0]));
    expect((await loaded(layout)).problem).toMatch(/^the layer blobs\/sha256\/\w+ is missing/);

    writeFileSync(join(layout, 'index.json'), '{"secret');
    expect((await loaded(layout)).problem).toBe('its index.json is not JSON, or is nested too deeply');
  });
});

test('says what is no image', async () => {
  const root = folderWith({ empty: '', 'app.yaml': 'kind: Pod\n', 'a.xz': Buffer.from('fd377a585a00', 'hex') });
  run(root, 'tar', '-cf', 'export.tar', 'empty');
  expect((await loaded(root, 'export.tar')).problem).toMatch(/holds no image/);
  expect((await loaded(root)).problem).toMatch(/holds no image/);
  expect((await loaded(root, 'empty')).problem).toMatch(/no FROM/);
  expect((await loaded(root, 'app.yaml')).problem).toMatch(/no FROM/);
  expect((await loaded(root, 'a.xz')).problem).toMatch(/no tar archive/);
  expect((await loaded(root, 'absent')).problem).toBe('no such file or folder');
});
