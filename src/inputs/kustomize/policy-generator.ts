// ACM's PolicyGenerator is a plugin of Kustomize, and so is never run. This makes the Policies that it would.
import { join, posix } from 'node:path';
import { heldByText } from '../../core/contents.js';
import type { Loaded } from '../../core/input.js';
import { type InputError, type Install, installOf } from '../../core/install.js';
import { fileOfManifest, type Manifest, type Place, placeOf } from '../../core/manifest.js';
import type { UnjudgedDraft } from '../../core/unjudged.js';
import { OUTSIDE_TREE } from '../../host/checked-tree.js';
import { readText } from '../../host/file-text.js';
import { host } from '../../host/host.js';
import { realPathOf } from '../../host/paths.js';
import { type FieldPath, valueAt } from '../../k8s/field-path.js';
import { groupOf, isKind, isRecord, type KubeObject, refOf } from '../../k8s/object.js';
import { itemsAt, RAW } from '../../simulate/acm/object-templates.js';
import { POLICY_GROUP } from '../../simulate/acm/policies.js';
import { documentsIn, extractManifests } from '../parsing/extract.js';
import { scalarAt } from '../parsing/rendered.js';
import { causedByTemplate, UNRENDERED } from '../parsing/templates.js';
import { heldByManifests, unjudgedFile } from '../parsing/unjudged.js';
import { buildKustomization, installsOf } from './build.js';
import { buildProblem, leftOutProblem } from './failure.js';
import { type Reference, referenceTo } from './references.js';
import { readSources } from './sources.js';
import { isLeftOut } from './stage.js';
import { type Kustomization, KustomizeTree, layersOf, nameFrom } from './tree.js';

/** What reading the generators of one kustomization needs, and what it comes upon. */
interface Reading {
  layer: Kustomization;
  allowNetwork: boolean;
  /** The real paths of the inputs, which are no installs of their own. */
  taken: Set<string>;
  problems: InputError[];
  unjudged: UnjudgedDraft[];
}

const PATCHED = {
  reason: 'its PolicyGenerator patches it',
  help: 'build the policies with "kustomize build --enable-alpha-plugins", and give the result as a path',
};
const OVERLAID = {
  ...PATCHED,
  reason: 'it may change the policies of a PolicyGenerator, which were judged without that',
};
const CHANGING_FIELDS = /^(?:patches\w*|replacements|transformers|components|images)$/;
const API_VERSION = `${POLICY_GROUP}/v1`;

const lookUp = ({ folder }: Kustomization, written: string): Reference =>
  referenceTo(folder, { role: 'resource', field: [], written });

async function readFile({ layer, taken, problems, unjudged }: Reading, path: string): Promise<Manifest[]> {
  const file = nameFrom(layer, path);
  taken.add(realPathOf(path));
  const text = await readText(file, path);
  const read = documentsIn(file, text);
  if (typeof text === 'string' && causedByTemplate(text, read.problems).length > 0)
    unjudged.push(...unjudgedFile(file, text, heldByText(text), UNRENDERED));
  else problems.push(...read.problems);
  const { manifests, others, untyped, malformed } = extractManifests(read.documents);
  for (const { place, message, help } of [...untyped, ...malformed])
    problems.push({ file, line: place.document.line, message, help });
  // A file may hold nothing but the raw templates of a ConfigurationPolicy.
  const raw = others.flatMap(({ value, source }): Manifest[] => {
    if (!isRecord(value) || !(RAW in value)) return [];
    const origin = { document: source, path: [] };
    const object = { apiVersion: API_VERSION, kind: 'ConfigurationPolicy', metadata: {}, spec: value };
    return [{ object, origin, moved: [{ path: ['spec'], to: origin }] }];
  });
  return [...manifests, ...raw];
}

async function built({ layer, allowNetwork, taken, problems }: Reading, path: string): Promise<Manifest[] | undefined> {
  const tree = await KustomizeTree.read([{ name: nameFrom(layer, path), path }]);
  const top = tree.at(path);
  if (!top) return undefined;
  for (const own of [path, ...tree.ownPaths()]) taken.add(own);
  const sources = readSources(top);
  problems.push(...sources.problems);
  if (sources.problems.length > 0) return [];
  for (const each of sources.layers)
    for (const reference of each.references.filter((one) => isLeftOut(one, allowNetwork)))
      problems.push(await leftOutProblem(each, reference));
  const output = await buildKustomization(sources, allowNetwork);
  if ('failure' in output) {
    const missing = { file: top.name, message: 'there is no kustomize on PATH', help: 'install it' };
    problems.push(output.failure === 'missing' ? missing : buildProblem(output, top));
    return [];
  }
  return installsOf(sources, output.documents, allowNetwork).flatMap(({ manifests, trace }) => {
    for (const { origin } of manifests) origin.document.trace = trace;
    return manifests;
  });
}

/** A path is a file, a kustomization, or a folder whose YAML files count without those below it. */
async function readInput(reading: Reading, written: string, { document }: Place): Promise<Manifest[]> {
  const { found, path, isOutside } = lookUp(reading.layer, written);
  if (found === 'file') return readFile(reading, path);
  if (found !== 'folder') {
    const missing = { message: `its manifest ${written} does not exist`, help: 'correct that path' };
    reading.problems.push({ file: document.file, line: document.line, ...(isOutside ? OUTSIDE_TREE : missing) });
    return [];
  }
  const manifests = await built(reading, realPathOf(path));
  if (manifests) return manifests;
  const names = host()
    .list(path)
    .flatMap((entry) => (/\.ya?ml$/.test(entry.name) && !entry.isDirectory() ? entry.name : []));
  const all: Manifest[] = [];
  for (const name of names.sort()) all.push(...(await readInput(reading, join(written, name), { document, path: [] })));
  return all;
}

/** A lone patch of a lone object may give it another name and namespace. Nothing is made of any other patch. */
function patched(manifests: Manifest[], patches: readonly unknown[], { unjudged }: Reading): Manifest[] {
  if (patches.length === 0) return manifests;
  const { apiVersion: _version, kind: _kind, metadata, ...rest } = isRecord(patches[0]) ? patches[0] : {};
  const [only] = manifests;
  if (only && manifests.length + patches.length === 2 && isRecord(metadata) && Object.keys(rest).length === 0)
    return [{ ...only, object: { ...only.object, metadata: { ...only.object.metadata, ...metadata } } }];
  return manifests.filter((manifest) => {
    const { object, origin } = manifest;
    const entries = unjudgedFile(fileOfManifest(manifest), [object, patches], heldByManifests([manifest]), PATCHED);
    const line = origin.document.isRendered ? undefined : origin.document.line;
    unjudged.push(...entries.map((entry) => ({ ...entry, object: refOf(object), line })));
    return entries.length === 0;
  });
}

async function policyOf(generator: Manifest, index: number, reading: Reading): Promise<Manifest> {
  const policy = valueAt(generator.object, ['policies', index]);
  const origin = placeOf(generator, ['policies', index]);
  const templates: unknown[] = [];
  const moved: { path: FieldPath; to: Place }[] = [];
  const setting = (field: string, entry?: unknown): unknown =>
    [entry, policy, generator.object.policyDefaults]
      .map((level) => valueAt(level, [field]))
      .find((each) => each !== undefined && each !== '');
  for (const entry of itemsAt(policy, 'manifests')) {
    const inputs = await readInput(reading, scalarAt(entry, 'path') || '""', origin);
    const [complianceType = 'musthave', remediationAction = 'inform', namespaceSelector, objectSelector] = [
      'complianceType',
      'remediationAction',
      'namespaceSelector',
      'objectSelector',
    ].map((field) => setting(field, entry));
    for (const input of patched(inputs, itemsAt(entry, 'patches'), reading)) {
      const { object } = input;
      const at = ['spec', 'policy-templates', templates.length, 'objectDefinition'];
      const metadata = { name: scalarAt(policy, 'name'), annotations: setting('configurationPolicyAnnotations') };
      const wrapping = (spec: object): KubeObject => ({
        apiVersion: API_VERSION,
        kind: 'ConfigurationPolicy',
        metadata: metadata as KubeObject['metadata'],
        spec: { remediationAction, namespaceSelector, ...spec },
      });
      // A policy among the inputs is taken as it is, with its own action.
      const isOwn = groupOf(object.apiVersion) === POLICY_GROUP && /.Policy$/.test(object.kind);
      const own = object.metadata.name ? object : wrapping(object.spec ?? {});
      const template = { complianceType, objectSelector, objectDefinition: object };
      templates.push({ objectDefinition: isOwn ? own : wrapping({ 'object-templates': [template] }) });
      const root = isOwn ? at : [...at, 'spec', 'object-templates', 0, 'objectDefinition'];
      for (const move of [...(input.moved ?? []), { path: [], to: input.origin }])
        moved.push({ path: [...root, ...move.path], to: move.to });
    }
  }
  const metadata = {
    name: scalarAt(policy, 'name'),
    namespace: scalarAt(generator.object.policyDefaults, 'namespace'),
  };
  const spec = { disabled: setting('disabled'), 'policy-templates': templates };
  return { object: { apiVersion: API_VERSION, kind: 'Policy', metadata, spec }, origin, moved };
}

/** Takes the PolicyGenerators off a kustomization, so that the rest of it can be built. */
async function takeGenerators(layer: Kustomization): Promise<Manifest[]> {
  const generators: Manifest[] = [];
  const taken = new Set<unknown>();
  for (const [index, entry] of itemsAt(layer.document?.value, 'generators').entries()) {
    const { found, path } = lookUp(layer, String(entry));
    const file = nameFrom(layer, path);
    const { documents, problems } = documentsIn(file, found === 'file' ? await readText(file, path) : '');
    const own = extractManifests(documents).manifests.filter(({ object }) =>
      isKind(object, POLICY_GROUP, 'PolicyGenerator'),
    );
    if (own.length === 0 || own.length < documents.length || problems.length > 0) continue;
    generators.push(...own);
    taken.add(index);
  }
  if (generators.length === 0) return [];
  const value = layer.document!.value as Record<string, unknown>;
  const kept = itemsAt(value, 'generators').filter((_, index) => !taken.has(index));
  layer.document = { ...layer.document!, value: { ...value, generators: kept } };
  layer.references = layer.references.flatMap((reference) => {
    const [section, index, ...rest] = reference.field;
    if (section !== 'generators') return reference;
    const earlier = [...taken].filter((each) => Number(each) < Number(index)).length;
    return taken.has(index) ? [] : { ...reference, field: [section, Number(index) - earlier, ...rest] };
  });
  return generators;
}

/** One install for each kustomization that lists PolicyGenerators. */
export async function* loadGenerated(
  tree: KustomizeTree,
  allowNetwork: boolean,
  taken: Set<string>,
): AsyncGenerator<Loaded> {
  for (const layer of tree.all) {
    const generators = await takeGenerators(layer);
    if (generators.length === 0) continue;
    const reading: Reading = { layer, allowNetwork, taken, problems: [], unjudged: [] };
    const policies: Manifest[] = [];
    for (const generator of generators)
      for (const index of itemsAt(generator.object, 'policies').keys())
        policies.push(await policyOf(generator, index, reading));
    const { problems, unjudged } = reading;
    const install: Install = {
      ...installOf(fileOfManifest(generators[0]!), 'manifests', policies),
      listedAs: layer.name,
      readOnly: 'a PolicyGenerator makes its policies; change the inputs by hand',
      problems,
      unjudged,
    };
    for (const { name, fileName, document } of tree.all.filter((each) => layersOf(each).includes(layer)))
      if (Object.keys(document?.value ?? {}).some((field) => CHANGING_FIELDS.test(field)))
        unjudged.push(...unjudgedFile(posix.join(name, fileName), document?.value, 'rights', OVERLAID));
    yield* problems.map((problem) => ({ problem, of: install.name }));
    yield { install };
  }
}
