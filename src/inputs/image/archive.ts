import { createHash } from 'node:crypto';
import { join, posix } from 'node:path';
import { jsonIn } from '../../core/json.js';
import { BadArchive, TooLarge } from '../../host/archive/bytes.js';
import { expanded, peek } from '../../host/archive/compression.js';
import { type Budget, drainPadding, isTarHeader, spend, tarEntries } from '../../host/archive/tar.js';
import { host } from '../../host/host.js';
import { describeWrongType } from '../../k8s/decode.js';
import { strings } from '../../k8s/schema/common.js';
import { all, conform, listOf, mapOf, type Shape, struct } from '../../k8s/shape.js';
import { type Directory, type ImageBudget, imageBudget, overlay, readLayer } from './layers.js';

export interface Descriptor {
  digest?: string;
  platform?: { os?: string; architecture?: string; variant?: string };
}

export interface ImageConfig {
  User?: string;
  WorkingDir?: string;
  Entrypoint?: string[];
  Cmd?: string[];
  Env?: string[];
  ExposedPorts?: object;
  Volumes?: object;
}

/** The fields that are read of an image's JSON files. An index and a manifest are told apart by their fields. */
export interface Documents {
  index: { manifests?: Descriptor[]; config?: Descriptor; layers?: Descriptor[] };
  saved: { Config?: string; Layers?: string[] }[];
  configuration: { config?: ImageConfig };
}

const descriptor = struct({ digest: 'string', platform: struct(all('string', 'os architecture variant')) });
const SHAPES: Record<keyof Documents, Shape> = {
  index: struct({ config: descriptor, ...all(listOf(descriptor), 'manifests layers') }),
  saved: listOf(struct({ Config: 'string', Layers: strings })),
  configuration: struct({
    config: struct({
      ...all('string', 'User WorkingDir'),
      ...all(strings, 'Entrypoint Cmd Env'),
      ...all(mapOf(struct()), 'ExposedPorts Volumes'),
    }),
  }),
};

export function typed<Type extends keyof Documents>(type: Type, path: string, json: unknown): Documents[Type] {
  const { value, wrongTypes } = conform(json, SHAPES[type]);
  if (wrongTypes[0]) throw new BadArchive(`its ${path} is damaged: ${describeWrongType(wrongTypes[0]).trim()}`);
  return value as Documents[Type];
}

const MAX_JSON_BYTES = 16 * 1024 * 1024;
const MAX_INDEX_DEPTH = 4;
/** Container engines mount at most 500. */
const MAX_LAYERS = 1000;
/** Of all that is no layer: manifests, signatures, bills of materials. */
const MAX_OTHER_BYTES = 256 * 1024 * 1024;

const NO_SUCH_FILE = new Set<unknown>(['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE']);

/** `path` is where its bytes are, which a link may lead to. */
type StoredLayer = { layer: Directory; path: string };
type Blob = { bytes: Buffer } | StoredLayer;
type BlobSource = (path: string) => Promise<Blob | undefined>;

interface Budgets {
  layers: ImageBudget;
  other: Budget;
}

function newBudgets(): Budgets {
  const errorText = `what it holds besides layers is larger than the limit of ${MAX_OTHER_BYTES / 2 ** 20} MiB`;
  return { layers: imageBudget(), other: { left: MAX_OTHER_BYTES, errorText } };
}

/** A blob that is named after its digest must have it. */
async function* verified(path: string, source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const [, expected] = /^blobs\/sha256\/(\w{64})$/.exec(path) ?? [];
  const hash = expected ? createHash('sha256') : undefined;
  for await (const chunk of source) {
    hash?.update(chunk);
    yield chunk;
  }
  if (hash?.digest('hex') !== expected) throw new BadArchive(`${path} is damaged: it does not match its digest`);
}

/** An archive's manifest may come after its layers, so each blob is known by its content. */
async function readBlob(path: string, source: AsyncIterable<Buffer>, budgets: Budgets): Promise<Blob | undefined> {
  const { head, whole } = await peek(await expanded(verified(path, source)));
  if (isTarHeader(head) || head.every((byte) => byte === 0)) {
    const layer = await readLayer(whole, budgets.layers);
    await drainPadding(whole);
    return { layer, path };
  }
  // What is too large for a manifest, such as a bill of materials, is not needed.
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of whole) {
    spend(budgets.other, part.length);
    if ((size += part.length) <= MAX_JSON_BYTES) parts.push(part);
  }
  return size > MAX_JSON_BYTES ? undefined : { bytes: Buffer.concat(parts) };
}

async function reading<T>(file: string, read: (source: AsyncIterable<Buffer>) => Promise<T>): Promise<T> {
  // A pipe may never end.
  if (!host().stat(file).isFile()) throw new BadArchive(`${posix.basename(file)} is not a plain file`);
  const stream = host().stream(file);
  try {
    return await read(stream);
  } finally {
    stream.destroy();
  }
}

async function blobsOfTarball(source: AsyncIterable<Buffer>): Promise<BlobSource> {
  const blobs = new Map<string, Blob | undefined>();
  const links = new Map<string, string>();
  const budgets = newBudgets();
  const archive = await expanded(source);
  for await (const { path, type, linkTarget, body } of tarEntries(archive, imageBudget())) {
    const name = posix.normalize(path);
    if (type === 'file') blobs.set(name, await readBlob(name, body(), budgets));
    // `docker save` stores a layer that repeats as a link.
    else if (linkTarget) links.set(name, posix.join(type === 'symlink' ? posix.dirname(name) : '.', linkTarget));
  }
  await drainPadding(archive);
  return (path) => Promise.resolve(blobs.get(path) ?? blobs.get(links.get(path) ?? ''));
}

function blobsOfLayout(folder: string): BlobSource {
  const budgets = newBudgets();
  return (path) =>
    reading(join(folder, posix.resolve('/', path)), (source) => readBlob(path, source, budgets)).catch(
      (error: NodeJS.ErrnoException) => {
        if (!NO_SUCH_FILE.has(error.code)) throw error;
        return undefined;
      },
    );
}

const blobPath = ({ digest = '(no digest)' }: Descriptor): string => `blobs/${digest.replace(':', '/')}`;

async function documentAt<Type extends keyof Documents>(
  blobs: BlobSource,
  path: string,
  type: Type,
): Promise<Documents[Type] | undefined> {
  const blob = await blobs(path);
  if (!blob || !('bytes' in blob)) return undefined;
  const json = jsonIn(blob.bytes.toString());
  if (json === undefined) throw new BadArchive(`its ${path} is not JSON, or is nested too deeply`);
  // Some layouts have an OCI manifest under the name of Docker's list.
  return type === 'saved' && !Array.isArray(json) ? undefined : typed(type, path, json);
}

interface Found {
  config: string;
  layers: string[];
}

/** The images of an index. Of the platforms of one image, one stands for all. */
async function imagesIn(blobs: BlobSource, path: string, depth = 0, seen = new Set<string>()): Promise<Found[]> {
  const { config, layers = [], manifests = [] } = (await documentAt(blobs, path, 'index')) ?? {};
  if (config) return [{ config: blobPath(config), layers: layers.map(blobPath) }];
  const entries = manifests.filter(({ platform }) => (platform?.os ?? 'linux') === 'linux');
  const isAmd64 = ({ platform }: Descriptor): number => Number(platform?.architecture === 'amd64');
  const isOneImage = depth > 0 || new Set(entries.map(({ platform }) => platform?.architecture)).size > 1;
  const found = new Map<string, Found>();
  if (depth > MAX_INDEX_DEPTH) return [];
  for (const entry of entries.toSorted((a, b) => isAmd64(b) - isAmd64(a))) {
    if (seen.has(blobPath(entry))) continue;
    seen.add(blobPath(entry));
    for (const image of await imagesIn(blobs, blobPath(entry), depth + 1, seen)) found.set(image.config, image);
    if (isOneImage && found.size > 0) break;
  }
  return [...found.values()];
}

/** The configuration and the merged file system of an OCI layout, or of a tarball that `docker save` or `podman save` wrote. */
export async function readImageArchive(
  path: string,
  isFolder: boolean,
): Promise<{ config: ImageConfig; root: Directory; configuration: object; layers: string[]; stored: StoredLayer[] }> {
  const blobs = isFolder ? blobsOfLayout(path) : await reading(path, blobsOfTarball);
  const saved = await documentAt(blobs, 'manifest.json', 'saved');
  const images =
    saved?.map(({ Config = '(no name)', Layers = [] }) => ({ config: Config, layers: Layers })) ??
    (await imagesIn(blobs, 'index.json'));
  const [image] = images;
  if (!image)
    throw new BadArchive('it holds no image for Linux: there is no manifest.json or index.json that leads to one');
  if (images.length > 1) throw new BadArchive(`it holds ${images.length} images, and only one can be meant`);
  if (image.layers.length > MAX_LAYERS) throw new TooLarge(`it has more than the limit of ${MAX_LAYERS} layers`);

  const root: Directory = { children: new Map() };
  const stored: StoredLayer[] = [];
  for (const name of image.layers) {
    const blob = await blobs(name);
    if (!blob || !('layer' in blob)) throw new BadArchive(`the layer ${name} is missing, or is not a tar archive`);
    overlay(root, blob.layer);
    stored.push(blob);
  }
  const configuration = await documentAt(blobs, image.config, 'configuration');
  if (!configuration) throw new BadArchive(`its configuration ${image.config} is missing`);
  return { config: configuration.config ?? {}, root, configuration, layers: image.layers, stored };
}

/** Streams layers that `readImageArchive` has checked, by where they are stored. */
export async function* layerStreams(
  path: string,
  isFolder: boolean,
  layers: readonly string[],
): AsyncGenerator<{ name: string; bytes: AsyncIterable<Buffer> }> {
  const left = new Set(layers);
  for (const name of isFolder ? left : [...left].slice(0, 1)) {
    const stream = host().stream(isFolder ? join(path, posix.resolve('/', name)) : path);
    try {
      const bytes = await expanded(stream);
      if (isFolder) yield { name, bytes };
      else
        for await (const entry of tarEntries(bytes, imageBudget())) {
          const own = posix.normalize(entry.path);
          if (entry.type === 'file' && left.has(own)) yield { name: own, bytes: await expanded(entry.body()) };
        }
    } finally {
      stream.destroy();
    }
  }
}
