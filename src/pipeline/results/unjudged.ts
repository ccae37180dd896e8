import { uniqueBy } from '../../core/collections.js';
import type { InputError } from '../../core/install.js';
import type { Finding } from '../../core/report.js';
import type { Unjudged, UnjudgedDraft } from '../../core/unjudged.js';
import { digestOf } from '../../inputs/parsing/unjudged.js';
import { refOf } from '../../k8s/object.js';
import { RULES } from '../../rules/all.js';
import { unreadableInput } from '../../rules/input/unreadable/rule.js';
import type { Simulation } from '../../simulate/simulation.js';
import { awaitedSidecars, type UnjudgedObject, unjudgedObjects, unservedGrants } from '../../simulate/unjudged.js';
import { unpulledImages } from '../../simulate/unpulled.js';
import type { JudgedInstall } from '../judge/judged-installs.js';
import { leavesUnjudged } from '../options/rule-names.js';
import { sourcesOf } from './sources.js';

export function unjudgedOfProblem({ file, line, message, help }: InputError): Unjudged {
  return { file, line, reason: message, help, holds: 'rights', rule: unreadableInput.id };
}

function unjudgedOfFinding({ object, file, line, label, help, rule }: Finding): Unjudged {
  return { object, file, line, reason: label, help, holds: 'rights', rule };
}

/** Equal for the entries that say the same, whichever install they are put down to. */
export function keyOf({ file, line, object, reason }: Unjudged): string {
  return JSON.stringify([file, line, object?.kind, object?.namespace, object?.name, reason]);
}

/** Finding a line in rendered output takes more renders, which only findings are worth. */
async function located({ manifest: { object, origin }, content, ...words }: UnjudgedObject): Promise<UnjudgedDraft> {
  const { file, isRendered } = origin.document;
  const line = isRendered ? undefined : (await import('../../yaml/locate.js')).locate(origin).line;
  return { object: refOf(object), file, line, ...words, digest: content === undefined ? undefined : digestOf(content) };
}

async function unpulledIn({ install, judgement }: JudgedInstall): Promise<Unjudged[]> {
  const entries = judgement.distinctSimulations.flatMap(unpulledImages);
  if (entries.length === 0) return [];
  const sourceOf = await sourcesOf(
    entries.map(({ place }) => place),
    install,
  );
  return entries.map(({ place, object, ...words }) => {
    const { file, line } = sourceOf(place).position;
    return { object, file, line, ...words };
  });
}

/** Grants that `check` counts as nothing, and that may grant anything on a real cluster. */
const unjudgedRightsIn = (simulation: Simulation): UnjudgedObject[] => [
  ...RULES.flatMap(
    ({ id, unjudgedRights }) => unjudgedRights?.(simulation).map((each) => ({ ...each, rule: id })) ?? [],
  ),
  ...unservedGrants(simulation),
];

/** All of an install that may hold pods or rights and got no verdict. `findings` are those reported for it. */
export async function unjudgedIn(judged: JudgedInstall, findings: readonly Finding[]): Promise<UnjudgedDraft[]> {
  const { install, judgement, target } = judged;
  const objects = judgement.distinctSimulations.flatMap((simulation) => [
    ...unjudgedObjects(simulation),
    ...awaitedSidecars(simulation),
    ...(target.options.forRights ? unjudgedRightsIn(simulation) : []),
  ]);
  // A broken loose file may have been meant for any install.
  const problems = install.type === 'manifests' ? [] : (install.problems ?? []);
  const all: UnjudgedDraft[] = [
    ...problems.map(unjudgedOfProblem),
    ...findings.filter(leavesUnjudged).map(unjudgedOfFinding),
    ...(install.unjudged ?? []),
    ...(await Promise.all(objects.map(located))),
    ...(await unpulledIn(judged)),
  ];
  return uniqueBy(all, keyOf);
}
