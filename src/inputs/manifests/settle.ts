// The loose files of a repository are not all applied together. This says which are, once all have been read.
import { posix } from 'node:path';
import { groupBy } from '../../core/collections.js';
import type { Loaded } from '../../core/input.js';
import { installOf } from '../../core/install.js';
import { fileOfManifest, type Manifest } from '../../core/manifest.js';
import { valueAt } from '../../k8s/field-path.js';
import { nameOf, refOf } from '../../k8s/object.js';
import { isBinding } from '../../k8s/rbac.js';
import { isScc } from '../../k8s/scc.js';
import { templatePathOf } from '../../k8s/workload.js';
import type { LoadRun } from '../discovery/kind.js';
import { runsPods } from '../discovery/shipped.js';
import { isSelfContained, isWorkload, needOf } from '../parsing/object-tests.js';
import { unjudgedFile } from '../parsing/unjudged.js';
import { splitAlternatives } from './alternatives.js';

const folderOf = (manifest: Manifest): string => posix.dirname(fileOfManifest(manifest));

/** Whether the folder is itself an input that lists its files, as a kustomization is. */
function listsFiles(folder: string, { walked, render }: LoadRun): boolean {
  const isListing = walked.inputs.some(({ name, kind }) => name === folder && !kind.ownedFolder);
  return isListing && render !== undefined && walked.spares.includes('unlisted');
}

/** Whether the folder lists workloads of its own, so that a file which it leaves out is not what it installs. */
export function isBesideWorkloads(folder: string, run: LoadRun): boolean {
  return run.shipped.hasWorkloadIn(folder) && listsFiles(folder, run);
}

/** The files that were only come upon: neither they nor their folder were named. */
function filesComeUpon({ walked }: LoadRun): Set<string> {
  const files = walked.folders.flatMap((folder) => (folder.isNamed ? [] : folder.files));
  return new Set(files.filter(({ reach }) => reach === 'walked').map(({ name }) => name));
}

/** Whether objects may bear on these workloads: they name one's account, or apply to whole namespaces or groups. */
function bearsOn(workloads: readonly Manifest[], others: readonly Manifest[]): boolean {
  const accounts = new Set(workloads.map(({ object }) => needOf(object)?.name ?? 'default'));
  return others.some(({ object }) => {
    if (object.kind === 'ServiceAccount') return accounts.has(nameOf(object));
    if (isBinding(object))
      return object.subjects?.some((each) => each?.kind !== 'ServiceAccount' || accounts.has(each.name ?? ''));
    return isScc(object) || object.kind === 'Namespace';
  });
}

/** The files that a kustomization beside them leaves out. Those without workloads stay while a loose workload may need them. */
function unlistedAmong(loose: readonly Manifest[], found: ReadonlySet<string>, run: LoadRun): Set<string> {
  const files = [...groupBy(loose, fileOfManifest)].map(([file, own]) => {
    const hasPods = own.some(({ object }) => runsPods(object));
    const test = hasPods ? isBesideWorkloads : listsFiles;
    return { file, own, hasPods, isUnlisted: found.has(file) && test(folderOf(own[0]!), run) && !isSelfContained(own) };
  });
  const kept = files.flatMap(({ own, isUnlisted }) => (isUnlisted ? [] : own));
  const workloads = kept.filter(({ object }) => runsPods(object));
  const homes = new Set(workloads.map(folderOf));
  const needs = new Set(kept.flatMap(({ object }) => needOf(object)?.name ?? []));
  const parts = files.flatMap(({ own, hasPods, isUnlisted }) => (isUnlisted && !hasPods ? own : []));
  const needed = new Set(
    [...groupBy(workloads.length > 0 ? parts : [], folderOf)].flatMap(([folder, own]) =>
      homes.has(folder) || bearsOn(workloads, own) || own.some(({ object }) => needs.has(nameOf(object))) ? folder : [],
    ),
  );
  return new Set(
    files.flatMap(({ file, hasPods, isUnlisted }) =>
      isUnlisted && (hasPods || !needed.has(posix.dirname(file))) ? file : [],
    ),
  );
}

const UNFILLED = /^\$[{(]/;

/** The files whose workloads another install has too, and that still wait for a build to put an image in. */
function templatesAmong(loose: readonly Manifest[], found: ReadonlySet<string>, { shipped }: LoadRun): string[] {
  const isTemplate = (manifest: Manifest): boolean => {
    const image = valueAt(manifest.object, [
      ...(templatePathOf(manifest.object) ?? []),
      'spec',
      'containers',
      0,
      'image',
    ]);
    return typeof image === 'string' && UNFILLED.test(image) && shipped.hasSourceOf([manifest]);
  };
  const workloads = groupBy(
    loose.filter(({ object }) => isWorkload(object)),
    fileOfManifest,
  );
  return [...workloads].flatMap(([file, own]) => (found.has(file) && own.every(isTemplate) ? file : []));
}

/** Names the objects that add to another install: they use an account or a role that only it creates. */
function* withoutAdditions(
  loose: readonly Manifest[],
  found: ReadonlySet<string>,
  { shipped }: LoadRun,
): Generator<Loaded, Manifest[]> {
  const present = new Set(loose.map(({ object }) => `${object.kind}/${nameOf(object)}`));
  const kept: Manifest[] = [];
  for (const manifest of loose) {
    const { object, origin } = manifest;
    const need = found.has(origin.document.file) ? needOf(object) : undefined;
    const creator = need && !present.has(`${need.kind}/${need.name}`) && shipped.creatorOf(need.kind, need.name);
    if (!creator) {
      kept.push(manifest);
      continue;
    }
    const [entry] = unjudgedFile(origin.document.file, object, isWorkload(object) ? 'pods' : 'rights', {
      reason: `it needs an account or a role of ${creator}, which is judged apart`,
      help: 'give it as a path, with the files that it is applied with',
    });
    yield { unjudged: { ...entry!, object: refOf(object), line: origin.document.line } };
  }
  return kept;
}

/** The installs that the loose manifests make, and what of them belongs to none. */
export function* settled(name: string, loose: Manifest[], run: LoadRun): Generator<Loaded> {
  if (loose.length === 0) return;
  const foundFiles = filesComeUpon(run);
  const unlisted = unlistedAmong(loose, foundFiles, run);
  for (const path of unlisted) yield { skipped: { path, reason: 'unlisted' } };
  const listed = loose.filter((manifest) => !unlisted.has(fileOfManifest(manifest)));
  // Whatever could be applied together counts together when the question is how far rights reach.
  if (run.forRights) {
    if (listed.length > 0) yield { install: { ...installOf(name, 'manifests', listed), foundFiles } };
    return;
  }

  const templates = new Set(templatesAmong(listed, foundFiles, run));
  for (const path of templates) yield { skipped: { path, reason: 'placeholders' } };
  const filledIn = listed.filter((manifest) => !templates.has(fileOfManifest(manifest)));
  const { alternatives, rest } = splitAlternatives(filledIn, foundFiles);
  for (const alternative of alternatives) run.shipped.remember(alternative);
  const shared = yield* withoutAdditions(rest, foundFiles, run);
  for (const { name: own, complete } of alternatives)
    yield { install: { ...installOf(own, 'manifests', complete(shared)), foundFiles } };
  if (shared.length > 0) yield { install: { ...installOf(name, 'manifests', shared), foundFiles } };
}
