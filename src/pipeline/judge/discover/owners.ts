import { toBlockDeletionOf } from '../../../admission/rbac/owner-references.js';
import type { Place } from '../../../core/manifest.js';
import { readText } from '../../../host/file-text.js';
import type { Project } from '../../../inputs/discovery/project.js';
import type { Adoption } from '../../../inputs/operands/kopf.js';
import type { FrameworkNeed } from '../../../simulate/framework-needs.js';
import { controllerOfKind, type CustomKind } from '../../../simulate/own-kinds.js';
import type { JudgedWorkload } from '../../../simulate/simulation.js';
import type { Judgement } from '../judgement.js';
import type { Finder } from './finder.js';
import { reconciledKinds, type RunWatch, watchesRunBy } from './reconciled-kinds.js';

function blockingOwner(kind: CustomKind, { ref }: JudgedWorkload, setBy: string, place: Place): FrameworkNeed {
  const { verb, ...target } = toBlockDeletionOf(kind);
  const action = `on OpenShift, the blocking owner reference that ${setBy} sets`;
  return {
    workload: ref,
    neededFor: 'blocking-owner',
    target,
    namespaced: kind.namespaced,
    verbs: [verb],
    action,
    place,
  };
}

/** A line of a file that is no YAML has no fields, so its document is empty. */
function placeAt(at: Adoption['at']): Place {
  return { document: { ...at, text: '', offset: at.line }, path: [], shownAt: at };
}

/** kopf takes a plural, a singular or a kind, alone or with its version and group. */
function selects(selector: readonly string[], { group, kind, resource }: CustomKind): boolean {
  const groups = selector.filter((each) => each.includes('.')).map((each) => each.split('/')[0]!);
  return (
    selector.some((each) => [resource, kind.toLowerCase()].includes(each.split('.')[0]!.toLowerCase())) &&
    groups.every((each) => `.${each}`.endsWith(`.${group}`))
  );
}

async function ofKopf(judgement: Judgement, project: Project): Promise<FrameworkNeed[]> {
  const adoptions = await project.once(adoptionsIn);
  if (adoptions.length === 0) return [];
  return (await reconciledKinds(judgement, project)).flatMap((kind) => {
    const adoption = adoptions.find(({ selector }) => selects(selector, kind));
    const workload = adoption && controllerOfKind(judgement.distinctSimulations.at(-1)!, kind);
    return workload ? blockingOwner(kind, workload, adoption.call, placeAt(adoption.at)) : [];
  });
}

async function adoptionsIn(project: Project): Promise<Adoption[]> {
  if (project.named(/\.py$/).length === 0) return [];
  return (await import('../../../inputs/operands/kopf.js')).readAdoptions(project);
}

const REFERENCE_FIELD = /^[ \t-]*(?:apiVersion|kind|name|uid|controller|blockOwnerDeletion):/;

/** The blocking references that tasks and templates spell out, each with the kind that stands in the same entry. */
async function writtenReferences(project: Project): Promise<{ kind: string; path: string; at: Adoption['at'] }[]> {
  const found = [];
  for (const { name, path } of project.named(/\.(?:ya?ml|j2)$/)) {
    const text = /(?:^|\/)(?:roles|playbooks)\//.test(name) && (await readText(name, path));
    const lines = typeof text === 'string' && text.includes('blockOwnerDeletion') ? text.split('\n') : [];
    for (const [index, line] of lines.entries()) {
      if (!/^[ \t-]*blockOwnerDeletion: *(?:true|yes)\b/i.test(line)) continue;
      const isInside = (at: number): boolean => REFERENCE_FIELD.test(lines[at] ?? '') && !/^\s*-/.test(lines[at]!);
      let [first, last] = [index, index];
      while (index - first < 5 && isInside(first)) first--;
      while (last - index < 5 && isInside(last + 1)) last++;
      const kind = /\bkind: *["']?(\w+)/.exec(lines.slice(first, last + 1).join('\n'))?.[1];
      if (kind) found.push({ kind, path, at: { file: name, line: index + 1, column: line.search(/\w/) + 1 } });
    }
  }
  return found;
}

/** The Ansible operator's own references do not block, so only one that a role writes counts. */
async function ofWatch({ watch, kind, workload }: RunWatch, project: Project): Promise<FrameworkNeed[]> {
  if (watch.chart) {
    const place = { ...watch.place, path: [...watch.place.path, 'kind'] };
    return [blockingOwner(kind, workload, 'the Helm operator', place)];
  }
  const written = (await project.once(writtenReferences)).find(
    (each) => each.kind === kind.kind && each.path.startsWith(watch.folder.path),
  );
  return written ? [blockingOwner(kind, workload, 'Ansible', placeAt(written.at))] : [];
}

/** Finds the kinds that an operator's framework makes the owners of what it writes, in a way that blocks their deletion. */
export const ownersFinder: Finder = {
  async find(judgement, project) {
    const needs = await ofKopf(judgement, project);
    const used = needs.length > 0 ? ["kopf's handlers"] : [];
    for (const run of await watchesRunBy(judgement, project)) needs.push(...(await ofWatch(run, project)));
    const { frameworkNeeds = [] } = judgement.expanded.settings;
    return needs.length > 0 ? { used, settings: { frameworkNeeds: [...frameworkNeeds, ...needs] } } : undefined;
  },
};
