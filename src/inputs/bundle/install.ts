import { posix } from 'node:path';
import type { BundleFiles, FileOddity } from '../../core/bundle.js';
import { type Loaded, problemsAmong } from '../../core/input.js';
import { type InputError, type Install, installOf } from '../../core/install.js';
import { fileOfManifest } from '../../core/manifest.js';
import { notText } from '../../host/file-text.js';
import { valueAt } from '../../k8s/field-path.js';
import { isRecord } from '../../k8s/object.js';
import { isCsv } from '../../simulate/olm/csv.js';
import { valueOf } from '../../yaml/read.js';
import {
  type ClassifiedFile,
  classifyInBundle,
  classifyLoose,
  mentionsCsv,
  outcomeOf,
  type ParsedFile,
  skippedPart,
} from '../parsing/classify.js';
import { documentsIn } from '../parsing/extract.js';
import { heldByManifests } from '../parsing/unjudged.js';
import { noCsvProblem } from './grouping.js';
import { unpackedBytesOf } from './size.js';

/** A bundle's files, wherever they were read from. */
export interface ReadBundle {
  name: string;
  /** All that lies below `manifests/`. Those of a subfolder are told by names that start with `<name>/manifests/`. */
  manifests: readonly ParsedFile[];
  /** The files of `metadata/`, in the order of their names. */
  metadata: readonly { name: string; content: string | InputError }[];
  /** Set if `manifests` is not all that the folder holds. */
  hasUnread?: boolean;
  /** Set if only its rights are asked for, on which its size has no bearing. */
  forRights?: boolean;
}

const MEDIA_TYPE = ['annotations', 'operators.operatorframework.io.bundle.mediatype.v1'];

const ASSEMBLED_LATER =
  'A bundle whose CSV lies in a subfolder of manifests/ is taken to be put together by its build, so its files and kinds are not held against it.';

const hasManifestName = ({ file }: ParsedFile): boolean => /\.(?:ya?ml|json)$/i.test(file.name);

/** OLM tries every file, whatever its name, and passes over those that do not parse. */
async function classify(parsed: ParsedFile): Promise<ClassifiedFile> {
  if (hasManifestName(parsed)) return classifyInBundle(parsed);
  const { file, problems, manifests } = parsed;
  const isBinary = problems[0]?.message === notText(file.name).message;
  // OpenShift's build reads this ImageStream, and leaves it out of the image.
  const isForBuild = posix.basename(file.name) === 'image-references' && !heldByManifests(manifests);
  return isBinary || isForBuild ? skippedPart(parsed, 'not-a-manifest') : classifyLoose(parsed);
}

/** Kubernetes' decoder takes whatever stands before a separator for a document, even comments alone. */
function startsEmpty(text: string): boolean {
  if (/^\w/.test(text)) return false;
  const content = /^[ \t]*[^\s#].{0,2}/m.exec(text.replace(/^\uFEFF?(?:---.*)?/, ''))?.[0];
  return text !== '' && (content === undefined || content === '---');
}

function oddityOf(parsed: ParsedFile, folder: string): FileOddity | undefined {
  const { file, text, manifests, untyped, others } = parsed;
  if (file.name.startsWith(folder) && file.name.includes('/', folder.length)) return 'in-subfolder';
  if (startsEmpty(text)) return 'empty-start';
  const sources = [
    ...manifests.map(({ origin }) => origin.document),
    ...untyped.map(({ place }) => place.document),
    ...others.map(({ source }) => source),
  ];
  if (sources.some((source) => source !== sources[0]) && manifests.length > 0) return 'several-documents';
  const value = untyped[0] && valueOf(untyped[0].place.document);
  if (isRecord(value) && !value.kind && isRecord(value.metadata)) return 'no-kind';
  return manifests.length > 0 && posix.basename(file.name).startsWith('.') ? 'hidden' : undefined;
}

/** A file with a manifest's name that does not parse has a finding of its own. */
function isStray(parsed: ParsedFile): boolean {
  const { problems, others, text } = parsed;
  return (
    others.some(({ value }) => value !== null && value !== undefined) ||
    (!hasManifestName(parsed) && problems.length > 0 && text !== '')
  );
}

function metadataOf(files: ReadBundle['metadata']): {
  annotations: Install['bundleMetadata'];
  properties: BundleFiles['properties'];
  dependencies: BundleFiles['dependencies'];
  problems: InputError[];
} {
  const read = files.map(({ name, content }) => ({ name: posix.basename(name), ...documentsIn(name, content) }));
  const annotations = read.find(({ name }) => name === 'annotations.yaml')?.documents[0];
  // operator-registry knows the files of properties and dependencies by their content, and takes the first.
  const listAt = (key: string): BundleFiles['properties'] =>
    read.flatMap(({ documents: [first] }) => {
      const value = valueAt(first?.value, [key]);
      return first && Array.isArray(value) && value.length > 0
        ? { value, place: { document: first.source, path: [key] } }
        : [];
    })[0];
  return {
    annotations: annotations && { value: annotations.value, origin: { document: annotations.source, path: [] } },
    properties: listAt('properties'),
    dependencies: listAt('dependencies'),
    problems: read.flatMap(({ name, problems }) => (/^(?:annotations|properties)\.yaml$/.test(name) ? problems : [])),
  };
}

/** Makes the install of a bundle. It gives nothing if the files show that they are no bundle for OLM. */
export async function bundleOf(read: ReadBundle): Promise<Loaded[] | undefined> {
  const { name, manifests: parsed } = read;
  const { annotations, properties, dependencies, problems } = metadataOf(read.metadata);
  const classified = await Promise.all(parsed.map(classify));
  const manifests = classified.flatMap((file) => file.manifests);
  const remarks = [...classified.flatMap(outcomeOf), ...problems.map((problem) => ({ problem }))];
  const isBroken = classified.some((file) => file.problems.length > 0);

  const csvs = manifests.filter(({ object }) => isCsv(object));
  if (csvs.length === 0) {
    if (isBroken || parsed.some(mentionsCsv))
      return [...remarks, { problem: noCsvProblem(name) }].map((each) =>
        'problem' in each ? { ...each, of: name } : each,
      );
    if (read.hasUnread || valueAt(annotations?.value, MEDIA_TYPE) !== 'registry+v1') return undefined;
  }

  const folder = `${posix.join(name, 'manifests')}/`;
  const odd = new Map<string, FileOddity>();
  for (const file of parsed) {
    const oddity = oddityOf(file, folder);
    if (oddity) odd.set(file.file.name, oddity);
  }
  // A repository may keep a channel's files in `manifests/stable/`, which its Dockerfile makes the image's `manifests/`.
  const isAssembledLater = csvs.length === 1 && csvs.every((csv) => odd.get(fileOfManifest(csv)) === 'in-subfolder');
  const bundleFiles: BundleFiles = {
    odd,
    strays: parsed.filter((each) => isStray(each) && !odd.has(each.file.name)).map(({ file }) => file.name),
    properties,
    dependencies,
    hasUnread: isBroken || Boolean(read.hasUnread),
    unpackedBytes: read.forRights ? undefined : await unpackedBytesOf(parsed.map(({ text }) => text)),
  };
  const plain = installOf(name, 'bundle', manifests);
  const install: Install = {
    ...plain,
    files: [
      ...new Set([
        ...plain.files,
        ...[annotations?.origin, properties?.place, dependencies?.place].flatMap((at) => at?.document.file ?? []),
      ]),
    ],
    problems: problemsAmong(remarks),
    unjudged: classified.flatMap((file) => file.unjudged ?? []),
    bundleMetadata: annotations,
    ...(isAssembledLater ? { assumptions: [ASSEMBLED_LATER] } : { bundleFiles }),
  };
  return [...remarks.filter((remark) => !('unjudged' in remark)), { install }];
}
