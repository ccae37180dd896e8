// Makes installs of the chosen bundles of a catalogue, from the objects in their entries or from their images.
import type { Bundle } from '../../core/catalog.js';
import { groupBy } from '../../core/collections.js';
import type { Loaded } from '../../core/input.js';
import type { InputError, Install } from '../../core/install.js';
import type { FieldSource, SourceDocument } from '../../core/manifest.js';
import { textOf } from '../../host/file-text.js';
import { inParallel } from '../../host/parallel.js';
import { valueAt } from '../../k8s/field-path.js';
import { isCsv } from '../../simulate/olm/csv.js';
import { locate } from '../../yaml/locate.js';
import type { ReadDocument } from '../../yaml/read.js';
import { noCsvProblem } from '../bundle/grouping.js';
import { bundleOf } from '../bundle/install.js';
import type { LoadOptions } from '../discovery/kind.js';
import { imageFilesOf } from '../image/files.js';
import { type ParsedFile, parseFile } from '../parsing/classify.js';
import { scalarAt } from '../parsing/rendered.js';
import { digestOf, type Why } from '../parsing/unjudged.js';
import { listAt, OBJECT_PROPERTY, OPM_VALIDATE } from './contents.js';
import { bundleIn, bytesOf, LINK, problemOf, pulledLayout, shownReference } from './images.js';
import { piecesOf } from './stream.js';

const PULLS_AT_ONCE = 4;
const READ_ONLY = 'the bundle is in a catalogue: fix its source, and render the catalogue again';
const BASE64 = /^[A-Za-z\d+/=\r\n]+$/;

/** As a path, this chooses the bundle. */
const installNameOf = ({ file, name }: Bundle): string => `${file.name}#${name}`;

function unjudged(bundle: Bundle, why: Why): Loaded[] {
  const { file, line, name, image } = bundle;
  const entry = { install: installNameOf(bundle), object: { kind: 'ClusterServiceVersion', name }, line, ...why };
  return [{ unjudged: { ...entry, file: file.name, holds: 'rights', digest: digestOf([name, image]) } }];
}

/** What goes wrong with one bundle has no bearing on the others. */
function asPartOf(bundle: Bundle, loaded: Loaded[], more: Partial<Install> = {}): Loaded[] {
  const name = installNameOf(bundle);
  return loaded.map((each) => {
    if ('install' in each) return { install: { ...each.install, name, packageName: bundle.package, ...more } };
    if ('unjudged' in each) return { unjudged: { ...each.unjudged, install: name } };
    return 'problem' in each ? { ...each, of: name } : each;
  });
}

async function fromImage(bundle: Bundle, mayPull = false): Promise<Loaded[]> {
  const image = shownReference(bundle.image);
  if (!bundle.image) return unjudged(bundle, { reason: 'its entry has no objects, and no image', help: OPM_VALIDATE });
  if (!mayPull)
    return unjudged(bundle, { reason: `its pods and roles are only in the image ${image}`, help: 'add --pull' });
  const layout = await pulledLayout(bundle.image);
  if (typeof layout !== 'string')
    return unjudged(bundle, { reason: `the bundle image ${image} was not pulled: ${layout.message}`, ...layout });
  try {
    return asPartOf(bundle, await bundleIn(image, await imageFilesOf(layout, true)));
  } catch (error) {
    return asPartOf(bundle, [{ problem: problemOf(image, error) }]);
  }
}

/** Base64 has no lines, so all of an object is put down to the line of its property. */
function decodedObject(entry: SourceDocument, index: number, data: string): ParsedFile {
  const { file } = entry;
  const { line, column } = locate({ document: entry, path: ['properties', index] });
  const content = BASE64.test(data)
    ? textOf(file, Buffer.from(data, 'base64'))
    : { file, message: 'it is not base64', help: OPM_VALIDATE };
  const parsed = parseFile({ name: file, path: file, reach: 'named' }, content);
  const trace: SourceDocument['trace'] = (places) =>
    Promise.resolve(places.map((): FieldSource => ({ position: { file, line, column } })));
  for (const { origin } of parsed.manifests)
    Object.assign(origin.document, { offset: entry.offset + index, line, isRendered: true, trace });
  const problems = [...parsed.problems, ...parsed.untyped, ...parsed.malformed].map(({ message }): InputError => {
    return { file, line, column, message: `in an ${OBJECT_PROPERTY}, ${message}`, help: OPM_VALIDATE };
  });
  return { ...parsed, file: { ...parsed.file, reach: 'implied' }, problems, untyped: [], malformed: [] };
}

async function referredObject({ file, line }: Bundle, ref: string): Promise<ParsedFile> {
  const target = file.store.follow(file, ref);
  const bytes = target && (await bytesOf(file.store.open([target.path]))).get(target.path);
  if (target && bytes) return parseFile({ ...target, reach: 'named' }, textOf(target.name, bytes));
  const message = `the ref ${ref} leads to no file of the catalogue`;
  return parseFile({ ...file, reach: 'named' }, { file: file.name, line, message, help: LINK.help });
}

/** Some catalogues hold only the CSV of a bundle, for the console to show. */
function lacksOwnedCrds(files: readonly ParsedFile[]): boolean {
  const objects = files.flatMap(({ manifests }) => manifests.map(({ object }) => object));
  const owned = listAt(valueAt(objects.find(isCsv), ['spec', 'customresourcedefinitions']), 'owned');
  return owned.length > 0 && !objects.some(({ kind }) => kind === 'CustomResourceDefinition');
}

async function fromObjects(bundle: Bundle, { value, source }: ReadDocument, mayPull = false): Promise<Loaded[]> {
  const manifests: ParsedFile[] = [];
  const properties = listAt(value, 'properties');
  for (const [index, property] of properties.entries()) {
    if (scalarAt(property, 'type') !== OBJECT_PROPERTY) continue;
    const object = valueAt(property, ['value']);
    const ref = scalarAt(object, 'ref');
    manifests.push(ref ? await referredObject(bundle, ref) : decodedObject(source, index, scalarAt(object, 'data')));
  }
  const isPartial = Boolean(bundle.image) && lacksOwnedCrds(manifests);
  if (isPartial && mayPull) return fromImage(bundle, mayPull);
  const name = installNameOf(bundle);
  const loaded = await bundleOf({ name, manifests, metadata: [], hasUnread: isPartial });
  // The entry has the bundle's properties, and opm has already chosen among its files.
  const files = loaded?.find((each) => 'install' in each)?.install.bundleFiles;
  const place = { document: source, path: ['properties'] };
  const bundleFiles = files && { ...files, odd: new Map(), properties: { value: properties, place } };
  const reason = `its entry holds only some of the objects of the image ${shownReference(bundle.image)}`;
  const rest = isPartial ? unjudged(bundle, { reason, help: 'add --pull' }) : [];
  const problem = { ...noCsvProblem(bundle.file.name), line: bundle.line };
  return asPartOf(bundle, [...(loaded ?? [{ problem }]), ...rest], { readOnly: READ_ONLY, isPartial, bundleFiles });
}

/** Reads each file once more, and parses only the entries of these bundles. */
async function* entriesOf(bundles: readonly Bundle[]): AsyncGenerator<[Bundle, ReadDocument]> {
  for (const [store, own] of groupBy(bundles, ({ file }) => file.store)) {
    const byPath = groupBy(own, ({ file }) => file.path);
    for await (const { path, bytes } of store.open([...byPath.keys()])) {
      const inFile = byPath.get(path) ?? [];
      const byPiece = groupBy(inFile, ({ piece }) => piece);
      for await (const { index, parse } of piecesOf(inFile[0]!.file.name, bytes)) {
        for (const document of byPiece.has(index) ? parse().documents : []) {
          const bundle = byPiece.get(index)?.find(({ offset }) => offset === document.source.offset);
          if (bundle) yield [bundle, document];
        }
      }
    }
  }
}

export async function* loadBundles(
  bundles: readonly Bundle[],
  { pull, onProgress }: Pick<LoadOptions, 'pull' | 'onProgress'>,
): AsyncGenerator<{ bundle: Bundle; loaded: Loaded[] }> {
  let done = 0;
  for await (const [bundle, entry] of entriesOf(bundles.filter(({ hasObjects }) => hasObjects))) {
    const loaded = await fromObjects(bundle, entry, pull).catch((error: unknown) =>
      asPartOf(bundle, [{ problem: { ...problemOf(bundle.file.name, error), line: bundle.line } }]),
    );
    onProgress?.(++done, bundles.length, bundle.name);
    yield { bundle, loaded };
  }
  const inImages = bundles.filter(({ hasObjects }) => !hasObjects);
  const pullOne = async (bundle: Bundle): Promise<{ bundle: Bundle; loaded: Loaded[] }> => {
    const loaded = await fromImage(bundle, pull);
    onProgress?.(++done, bundles.length, bundle.name);
    return { bundle, loaded };
  };
  yield* inParallel(inImages, pullOne, PULLS_AT_ONCE);
}
