import { delimiter, join, posix } from 'node:path';
import { groupBy } from '../../../core/collections.js';
import { changed } from '../../../core/edit.js';
import type { Drafts, EditFailure } from '../../../core/editor.js';
import type { Patch } from '../../../core/fix.js';
import type { Manifest } from '../../../core/manifest.js';
import { host } from '../../../host/host.js';
import { type Files, runProgram, withFiles } from '../../../host/programs.js';
import { valueAt } from '../../../k8s/field-path.js';
import { isRecord, type KubeObject, nameOf } from '../../../k8s/object.js';
import { isHook } from '../../../simulate/helm/hooks.js';
import { readDocuments } from '../../../yaml/read.js';
import { toYaml, toYamlStream } from '../../../yaml/write.js';
import { pointerTo } from '../../editing/file-editor.js';
import { renderedFrom, renderedManifests } from '../../parsing/rendered.js';
import { isScratch, textOfDraft } from './layout.js';
import { isSameObject, manifestLike, type ObjectEdit, type Wanted } from './object-edits.js';

export const SCRIPT_FILE = 'post-render.sh';
export const PATCHES_FILE = 'patches.yaml';
export const OBJECTS_FILE = 'objects.yaml';
const PLUGIN_FILE = 'plugin.yaml';
const RESOURCES = ['rendered.yaml', OBJECTS_FILE];

const SCRIPT = `#!/bin/sh
# A Helm post-renderer: applies ${PATCHES_FILE} to what the chart renders, and adds ${OBJECTS_FILE}.
set -eu
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cat >"$work/rendered.yaml"
cp "$here/${PATCHES_FILE}" "$work/kustomization.yaml"
cp "$here/${OBJECTS_FILE}" "$work"
if command -v kustomize >/dev/null; then kustomize build "$work"
elif command -v kubectl >/dev/null; then kubectl kustomize "$work"
else oc kustomize "$work"
fi
`;

const plugin = (
  name: string,
): string => `# Helm 4 takes a post-renderer only as a plugin. Helm 3 runs ${SCRIPT_FILE} itself.
apiVersion: v1
type: postrenderer/v1
name: ${name}
version: 1.0.0
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: sh
    args: ['\${HELM_PLUGIN_DIR}/${SCRIPT_FILE}']
`;

const PATCHES = `# What OpenShift needs changed, and no value of the chart reaches. ${SCRIPT_FILE} gives this file to Kustomize.
resources: [${RESOURCES.join(', ')}]
patches:
`;

const OBJECTS = '# Objects that are installed with the chart.\n';

/** A JSON patch. It tests the names of list items, so that it fails rather than change another container. */
function operationsFor(start: KubeObject, edits: readonly ObjectEdit[]): object[] {
  const tests = new Map<string, object>();
  const operations: object[] = [];
  let object: unknown = start;
  for (const edit of edits) {
    const { path } = edit;
    for (const [index, step] of path.entries()) {
      const name = [...path.slice(0, index + 1), 'name'];
      const value = typeof step === 'number' ? valueAt(start, name) : undefined;
      if (value) tests.set(pointerTo(name), { op: 'test', path: pointerTo(name), value });
    }
    const gap = path.findIndex((_, index) => (valueAt(object, path.slice(0, index + 1)) ?? null) === null);
    object = changed(object, path, edit);
    const at = gap === -1 ? path : path.slice(0, gap + 1);
    if (edit.op === 'remove') operations.push(...(gap === -1 ? [{ op: 'remove', path: pointerTo(path) }] : []));
    else if (edit.op === 'append' && gap === -1)
      operations.push({ op: 'add', path: `${pointerTo(path)}/-`, value: edit.value });
    else {
      const op = typeof at.at(-1) === 'number' ? 'replace' : 'add';
      operations.push({ op, path: pointerTo(at), value: valueAt(object, at) });
    }
  }
  return [...tests.values(), ...operations];
}

/** Kustomize reads a name as a pattern. A hook's name may hold random text, which is fixed in our renderings alone. */
function patternFor(object: KubeObject): string {
  const name = nameOf(object).replaceAll('.', '[.]');
  return isHook(object) ? name.replace(/([xzwvqkjhg1-9])\1{2,}/g, ({ length }) => `.{${length}}`) : name;
}

function patchText(object: KubeObject, edits: readonly ObjectEdit[], manifests: readonly Manifest[]): string {
  const { kind, metadata } = object;
  const hasNamesake = manifests.some(
    ({ object: other }) => other.kind === kind && other.metadata.name === metadata.name && !isSameObject(other, object),
  );
  const target = { kind, name: patternFor(object), namespace: hasNamesake ? metadata.namespace : undefined };
  const operations = toYaml(operationsFor(manifestLike(manifests, object)?.object ?? object, edits));
  return `${toYaml([{ target }])}  patch: |\n${operations.replaceAll(/^(?=.)/gm, '    ')}`;
}

/** Whether a diff starts a file that is the same in every post-renderer, and so says nothing about the chart. */
export function isBoilerplate({ file, diff }: Patch): boolean {
  const name = /(?:^|\/)post-render-[\w-]+\/([^/]+)$/.exec(file)?.[1];
  return name === SCRIPT_FILE || name === PLUGIN_FILE || (name === OBJECTS_FILE && diff.endsWith(`@@\n+${OBJECTS}`));
}

export const hasPostRenderer = (files: Drafts, folder: string): boolean => files.has(posix.join(folder, SCRIPT_FILE));

/** Adds to the post-renderer in a folder, or starts one. `manifests` are the install as it makes it so far. */
export async function withPatches(
  given: Drafts,
  folder: string,
  { edits, additions }: Wanted,
  manifests: readonly Manifest[],
): Promise<Drafts> {
  const patches = [...groupBy(edits, ({ object }) => object)].map(([object, own]) => patchText(object, own, manifests));
  const parts: [name: string, start: string, more: string][] = [
    [PATCHES_FILE, PATCHES, patches.join('')],
    [OBJECTS_FILE, OBJECTS, additions.map((each) => `---\n${toYaml(each)}`).join('')],
    [PLUGIN_FILE, plugin(posix.basename(folder)), ''],
    [SCRIPT_FILE, SCRIPT, ''],
  ];
  let files = given;
  for (const [name, start, more] of parts) {
    const file = posix.join(folder, name);
    const before = await textOfDraft(files, file);
    files = files.with(file, before, more ? `${(before ?? start).trimEnd()}\n${more}` : (before ?? start));
  }
  return files;
}

/** Runs the post-renderer as Helm does. The script is always our own: one that came with a chart is never run. */
export async function postRendered(
  manifests: readonly Manifest[],
  files: Drafts,
  folder: string,
  reachesHooks: boolean,
): Promise<Manifest[] | EditFailure> {
  const staged: Files = new Map([[SCRIPT_FILE, SCRIPT]]);
  const read = (name: string): Promise<string | undefined> => textOfDraft(files, posix.join(folder, name));
  const [script, patches = '', objects = ''] = await Promise.all([SCRIPT_FILE, PATCHES_FILE, OBJECTS_FILE].map(read));
  const kustomization = rebuiltPatches(patches);
  if (script !== SCRIPT || !kustomization || (await read(PLUGIN_FILE)) !== plugin(posix.basename(folder)))
    return { editFailure: `${folder} is no longer as it was written; delete it to start again` };
  // Only Helm 4 reaches hooks, and only it takes plugins from the folder.
  if (reachesHooks && !isScratch(folder) && !(await holdsOnlyOurPlugins(files, posix.dirname(folder))))
    return {
      editFailure: `it takes a post-renderer, and Helm would load other plugins from ${posix.dirname(folder)} with it`,
    };
  staged.set(PATCHES_FILE, kustomization).set(OBJECTS_FILE, objects);

  // No patch is for a CRD, and they are most of the text.
  const isPassed = ({ object }: Manifest): boolean =>
    object.kind !== 'CustomResourceDefinition' && (reachesHooks || !isHook(object));
  const input = toYamlStream(manifests.filter(isPassed).map(({ object }) => object));
  const outcome = await withFiles(staged, (root) => runProgram('sh', [join(root, SCRIPT_FILE)], { input }));
  if ('failure' in outcome) {
    return {
      editFailure:
        outcome.failure === 'missing' || /\boc: (?:command )?not found/.test(outcome.stderr)
          ? 'it takes a post-renderer, which needs sh and one of kustomize, kubectl and oc'
          : `Kustomize cannot apply the patches in ${folder}; if the chart has changed, delete that folder`,
    };
  }
  const documents = readDocuments('', outcome.stdout).documents.flatMap((document) =>
    renderedManifests([document]).manifests.map(({ object }) => {
      const file = manifestLike(manifests, object)?.origin.document.file ?? posix.join(folder, OBJECTS_FILE);
      return renderedFrom(file, document);
    }),
  );
  return [...manifests.filter((manifest) => !isPassed(manifest)), ...renderedManifests(documents).manifests];
}

/** The kustomization again, if it holds nothing but inline patches. Anything more could name a file or a URL. */
function rebuiltPatches(text: string): string | undefined {
  const { documents, problems } = readDocuments('', text);
  const value = documents.length === 1 && problems.length === 0 ? documents[0]?.value : undefined;
  const hasOnly = (map: unknown, ...keys: string[]): boolean =>
    isRecord(map) && Object.keys(map).every((key) => keys.includes(key));
  const patches = valueAt(value, ['patches']) ?? [];
  const isOurs =
    hasOnly(value, 'resources', 'patches') &&
    JSON.stringify(valueAt(value, ['resources'])) === JSON.stringify(RESOURCES) &&
    Array.isArray(patches) &&
    patches.every((patch) => hasOnly(patch, 'target', 'patch'));
  return isOurs ? JSON.stringify(value) : undefined;
}

/** The printed command makes this folder Helm's list of plugin folders, and a plugin is a program. */
async function holdsOnlyOurPlugins(files: Drafts, home: string): Promise<boolean> {
  for (const { name } of host().list(home)) {
    const file = posix.join(home, name, PLUGIN_FILE);
    if (files.has(file) && (await textOfDraft(files, file)) !== plugin(name)) return false;
  }
  return !home.includes(delimiter);
}
