import { isAbsolute, join, posix } from 'node:path';
import type { Overlay } from '../../core/deployed.js';
import type { InputError } from '../../core/install.js';
import type { Manifest, Place } from '../../core/manifest.js';
import { host, withHost } from '../../host/host.js';
import { overlayHost } from '../../host/overlay.js';
import { realPathOf } from '../../host/paths.js';
import type { FieldPath } from '../../k8s/field-path.js';
import { isRecord, type KubeObject, nameOf } from '../../k8s/object.js';
import { toYamlStream } from '../../yaml/write.js';
import { writtenAt } from '../editing/written-at.js';
import { buildKustomization } from '../kustomize/build.js';
import { buildProblem, leftOutError } from '../kustomize/failure.js';
import { KUSTOMIZATION_FILES } from '../kustomize/names.js';
import { readSources } from '../kustomize/sources.js';
import { isLeftOut } from '../kustomize/stage.js';
import { KustomizeTree } from '../kustomize/tree.js';
import { renderedManifests } from '../parsing/rendered.js';
import { changedTo, type Transform } from './derived.js';
import { withFormerNames } from './former-names.js';
import type { SourceOptions } from './source.js';

/** It exists only in memory, below the folder from which the overlay's paths start. */
const FOLDER = '.sccout-overlay';
/** No transformer knows this key, so it tells which object came of which. */
const INDEX = 'sccoutIndex';

const fromBelow = (path: unknown): unknown =>
  typeof path !== 'string' || isAbsolute(path) || /:\/\/|@/.test(path) ? path : posix.join('..', path);

function kustomizationOf({ components, patches, ...fields }: Overlay['fields']): string {
  return JSON.stringify({
    ...fields,
    resources: ['objects.yaml'],
    components: Array.isArray(components) ? components.map(fromBelow) : undefined,
    patches: Array.isArray(patches)
      ? patches.map((each: unknown) => (isRecord(each) && each.path ? { ...each, path: fromBelow(each.path) } : each))
      : undefined,
  });
}

/** What Kustomize is not given: secret values, which its copy would save, and a CRD's schemas, which were not read. */
function withheldOf({ kind, data, stringData, spec }: KubeObject): Record<string, unknown> {
  if (kind === 'Secret') return { data, stringData };
  return kind === 'CustomResourceDefinition' ? { spec } : {};
}

function staged(object: KubeObject, index: number): unknown {
  const blank = Object.entries(withheldOf(object)).map(([key, value]) => [
    key,
    isRecord(value) && key !== 'spec' ? Object.fromEntries(Object.keys(value).map((each) => [each, ''])) : undefined,
  ]);
  return JSON.parse(JSON.stringify({ ...object, ...Object.fromEntries(blank), [INDEX]: index }));
}

function restored(built: KubeObject, original: KubeObject): KubeObject {
  const withheld = Object.entries(withheldOf(original)).flatMap(([key, value]): [string, unknown][] => {
    const patched = Object.entries(isRecord(built[key]) ? built[key] : {}).filter(([, each]) => each !== '');
    return isRecord(value) ? [[key, { ...value, ...Object.fromEntries(patched) }]] : [];
  });
  return { ...built, ...Object.fromEntries(withheld) };
}

/** The last patch for an object that mentions a field, or else the overlay as a whole. */
function placeIn({ fields: { patches }, at }: Overlay, object: KubeObject, path: FieldPath): Place {
  const key = path.findLast((step) => typeof step === 'string') ?? '';
  const mentions = (Array.isArray(patches) ? patches : []).map((each: unknown) => JSON.stringify(each));
  const found = [nameOf(object), ''].map((name) =>
    mentions.findLastIndex((text) => text.includes(key) && text.includes(name)),
  );
  const index = found.find((each) => each >= 0);
  return index === undefined ? at : { document: at.document, path: [...at.path, 'patches', index, 'patch'] };
}

/** Has Kustomize lay a deployer's fields over objects, under the guards of any other kustomization. */
export function overlaying({ fields, at }: Overlay, base: string, options: SourceOptions): Transform {
  const path = join(realPathOf(base), FOLDER);
  const name = options.repository.nameOf(path);
  const problem = ({ message, help }: Pick<InputError, 'message' | 'help'>): InputError => {
    const { file, line, column } = at.document.isRendered
      ? { file: at.document.file, line: undefined, column: undefined }
      : writtenAt(at).position;
    return { file, line, column, title: "the deployer's patches cannot be applied", message, help };
  };
  const build = async (manifests: Manifest[]): ReturnType<Transform> => {
    const tree = await KustomizeTree.read([{ name, path }]);
    for (const own of tree.ownPaths()) options.take(own);
    const sources = readSources(tree.at(path)!);
    const lacking = sources.layers
      .flatMap(({ references }) => references)
      .find((each) => isLeftOut(each, options.allowNetwork));
    if (sources.problems[0] ?? lacking) return problem(sources.problems[0] ?? leftOutError(lacking!));
    const output = await buildKustomization(sources, options.allowNetwork);
    if ('failure' in output)
      return problem({ ...buildProblem(output, sources.top), help: 'mend them; they are applied with Kustomize' });
    return renderedManifests(output.documents).manifests.map(({ object: { [INDEX]: index, ...object }, origin }) => {
      const before = typeof index === 'number' ? manifests[index] : undefined;
      // A component may add objects of its own.
      if (!before) return { object: object as KubeObject, origin };
      return changedTo(before, restored(object as KubeObject, before.object), (field) =>
        placeIn({ fields, at }, before.object, field),
      );
    });
  };
  return async (manifests) => {
    const folder = { name: options.repository.nameOf(base), path: realPathOf(base) };
    const usesNames = Object.keys(fields).some((key) =>
      /^(?:patches|namePrefix|nameSuffix|components|replicas)/.test(key),
    );
    const top =
      usesNames &&
      KUSTOMIZATION_FILES.some((file) => host().exists(join(base, file))) &&
      (await KustomizeTree.read([folder])).at(folder.path);
    const objects = manifests.map(({ object }) => (top ? withFormerNames(object, top, fields) : object));
    const files = [
      [join(path, 'kustomization.yaml'), kustomizationOf(fields)],
      [join(path, 'objects.yaml'), toYamlStream(objects.map(staged))],
    ] as const;
    return withHost(overlayHost(host(), files), () => build(manifests));
  };
}
