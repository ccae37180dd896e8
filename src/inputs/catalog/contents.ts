// Reads what the files of a catalogue offer. No object of a bundle is decoded or kept.
import { posix } from 'node:path';
import type { CatalogFile, Entry, Package } from '../../core/catalog.js';
import { groupBy, uniqueBy } from '../../core/collections.js';
import type { InputError } from '../../core/install.js';
import { valueAt } from '../../k8s/field-path.js';
import { isRecord } from '../../k8s/object.js';
import type { ReadDocument } from '../../yaml/read.js';
import { scalarAt } from '../parsing/rendered.js';
import { piecesOf } from './stream.js';

export interface FileContents {
  entries: Entry[];
  problems: InputError[];
  /** Set if it also holds Kubernetes objects. */
  hasManifests: boolean;
  /** Set if `opm` or a template engine has yet to fill it in. */
  isTemplate: boolean;
}

export const OBJECT_PROPERTY = 'olm.bundle.object';

export function listAt(value: unknown, key: string): unknown[] {
  const list = valueAt(value, [key]);
  return Array.isArray(list) ? list : [];
}

function detailsOf(value: unknown, piece: number, offset: number): object | undefined {
  const schema = scalarAt(value, 'schema');
  if (schema === 'olm.package')
    return { schema, package: scalarAt(value, 'name'), defaultChannel: scalarAt(value, 'defaultChannel') };
  if (schema === 'olm.channel') {
    const entries = listAt(value, 'entries');
    const older = entries.flatMap((entry) => [scalarAt(entry, 'replaces'), ...listAt(entry, 'skips')]);
    const superseded = older.filter((name) => typeof name === 'string');
    return { schema, entries: entries.map((entry) => scalarAt(entry, 'name')), superseded };
  }
  if (schema !== 'olm.bundle') return undefined;
  const valuesOf = (type: string): unknown[] =>
    listAt(value, 'properties').flatMap((each) => (scalarAt(each, 'type') === type ? [valueAt(each, ['value'])] : []));
  const objects = valuesOf(OBJECT_PROPERTY);
  const refs = objects.map((object) => scalarAt(object, 'ref')).filter(Boolean);
  const [version, image] = [scalarAt(valuesOf('olm.package')[0], 'version'), scalarAt(value, 'image')];
  const requires = valuesOf('olm.package.required').map((each) => scalarAt(each, 'packageName'));
  const [providedApis, requiredApis] = ['olm.gvk', 'olm.gvk.required'].map((type) =>
    valuesOf(type).map((api) => ['kind', 'version', 'group'].map((key) => scalarAt(api, key)).join('.')),
  );
  const needs = { requires, providedApis, requiredApis, hasConstraints: valuesOf('olm.constraint').length > 0 };
  return { schema, version, image, hasObjects: objects.length > 0, refs, ...needs, piece, offset };
}

/** Ytt's values stand in comments, which leaves an entry without its names. */
const hasHoles = (text: string): boolean => /: +#@ /.test(text);

const OPM_TEMPLATE = /^olm\.(?:template\.|semver$|composite$)/;

function awaitsFilling({ value, source }: ReadDocument): boolean {
  const schema = scalarAt(value, 'schema');
  if (!/^olm\.(?:package|channel|bundle)$/.test(schema)) return false;
  const isNamed = (each: unknown): boolean => scalarAt(each, 'name') !== '';
  const isWhole = isNamed(value) && (schema === 'olm.package' || scalarAt(value, 'package') !== '');
  if (isWhole && listAt(value, 'entries').every(isNamed)) return false;
  const isImageAlone = scalarAt(value, 'image') !== '' && (!isNamed(value) || listAt(value, 'properties').length === 0);
  return isImageAlone || hasHoles(source.text);
}

export async function contentsOf(file: CatalogFile, bytes: AsyncIterable<Buffer>): Promise<FileContents> {
  const contents: FileContents = { entries: [], problems: [], hasManifests: false, isTemplate: false };
  let hasOpmTemplate = false;
  for await (const { index, parse } of piecesOf(file.name, bytes)) {
    const { documents, problems, isTemplate = false } = parse();
    contents.isTemplate ||= isTemplate;
    contents.problems.push(...problems);
    for (const document of documents) {
      const { value, source } = document;
      hasOpmTemplate ||= OPM_TEMPLATE.test(scalarAt(value, 'schema') || scalarAt(value, 'Schema'));
      const isUnfilled = awaitsFilling(document);
      contents.isTemplate ||= isUnfilled;
      contents.hasManifests ||= !isRecord(value) || !('schema' in value) || 'kind' in value;
      const details = detailsOf(value, index, source.offset);
      if (!details || isUnfilled) continue;
      const written = { package: scalarAt(value, 'package'), name: scalarAt(value, 'name'), line: source.line };
      // A name cut from a document would keep all of its text in memory.
      const entry = { ...structuredClone({ ...written, ...details }), file } as Entry;
      if (entry.package && entry.name) contents.entries.push(entry);
      else {
        const message = `the ${entry.schema} has no ${entry.name ? 'package' : 'name'}`;
        contents.problems.push({ file: file.name, line: source.line, message, help: OPM_VALIDATE });
      }
    }
    // The rest of such a file is hardly a catalogue either.
    if (contents.problems.length > MOST_PROBLEMS) break;
  }
  // opm serves a catalogue whatever other schemas stand in it, so a template must not hide the bundles beside it.
  contents.isTemplate ||= hasOpmTemplate && !contents.entries.some(({ schema }) => schema === 'olm.bundle');
  return contents;
}

const MOST_PROBLEMS = 100;
export const OPM_VALIDATE = 'mend the catalogue; "opm validate" checks all of it';

/** How many steps two paths share. */
function nearness(a: string, b: string): number {
  const [steps, others] = [a.split(posix.sep), b.split(posix.sep)];
  const differs = steps.findIndex((step, index) => step !== others[index]);
  return differs < 0 ? steps.length : differs;
}

/** Where several catalogues declare a package, each channel and bundle belongs to the declaration that lies nearest. */
export function packagesOf(entries: readonly Entry[]): Package[] {
  return [...groupBy(entries, (entry) => entry.package)].flatMap(([name, own]) => {
    const declared = uniqueBy(
      own.filter((entry) => entry.schema === 'olm.package'),
      ({ file }) => file,
    );
    const heads = declared.length > 0 ? declared : [{ ...own[0]!, defaultChannel: '' }];
    const packages = heads.map(({ file, line, defaultChannel }): Package => {
      return { package: name, name, file, line, defaultChannel, channels: [], bundles: [] };
    });
    for (const entry of own) {
      const near = ({ file }: Package): number => nearness(file.name, entry.file.name);
      const nearest = packages.reduce((best, each) => (near(each) > near(best) ? each : best));
      if (entry.schema === 'olm.channel') nearest.channels.push(entry);
      else if (entry.schema === 'olm.bundle') nearest.bundles.push(entry);
    }
    return packages;
  });
}
