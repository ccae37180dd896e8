// An operand that may not be written is judged as long as nothing is wrong with it. Otherwise it gets no finding, and is named.
import { grantsRights, heldByObject } from '../../../core/contents.js';
import type { Manifest, Place } from '../../../core/manifest.js';
import type { UnjudgedDraft } from '../../../core/unjudged.js';
import type { Operand } from '../../../inputs/ansible/operands.js';
import { RENDER_HELP } from '../../../inputs/ansible/unjudged.js';
import { writtenAt } from '../../../inputs/editing/written-at.js';
import { startsWith } from '../../../k8s/field-path.js';
import { type KubeObject, refOf } from '../../../k8s/object.js';
import { isBinding } from '../../../k8s/rbac.js';
import { workloadKindOf } from '../../../k8s/workload.js';
import { isJudged } from '../../../simulate/expand.js';
import { isOfKind, ownKindsOf } from '../../../simulate/own-kinds.js';
import type { JudgedWorkload } from '../../../simulate/simulation.js';
import type { Judgement } from '../judgement.js';

/** What the install and its cluster leave open about an object that a task applies. */
export function doubtAbout(object: KubeObject, home: string, judgement: Judgement): string | undefined {
  if (object.metadata.namespace && object.metadata.namespace !== home)
    return 'the operator may be meant to run in that namespace';
  if (object.kind === 'Namespace' || ownKindsOf(judgement.expanded).some((kind) => isOfKind(object, kind)))
    return 'it may exist already';
  const isKnown = isJudged(object) || judgement.distinctSimulations.every(({ state }) => state.kinds.find(object));
  return isKnown ? undefined : 'another operator may define its kind';
}

/** Such a binding is meant for a bundle's generator or for another namespace, and would have every write refused. */
export function strayBinding({ account, ref }: JudgedWorkload, { distinctSimulations }: Judgement): string | undefined {
  const { manifests, originOf } = distinctSimulations.at(-1)!;
  const isStray = manifests.some(({ object }) => {
    const subjects = isBinding(object) ? (object.subjects ?? []) : [];
    // Kustomize adds no prefix to a subject that it does not recognise.
    const own = subjects.filter(({ kind, name }) => kind === 'ServiceAccount' && name && account.endsWith(name));
    const isElsewhere = ({ name = '', namespace }: (typeof own)[number]): boolean =>
      Boolean(namespace) && namespace !== ref.namespace && !originOf({ kind: 'ServiceAccount', namespace, name });
    return own.length > 0 && own.every(isElsewhere);
  });
  return isStray ? `a binding names the account ${account} in another namespace than the operator's` : undefined;
}

/** What would be held against an operand. */
interface Fault {
  place: Place;
  /** Unset for a refusal that no finding points at. */
  rule?: string;
}

export type Withheld = Operand & Fault;

function faultsIn({ distinctSimulations, findings }: Judgement): Fault[] {
  const refused = distinctSimulations.flatMap((simulation) => [
    ...simulation.refused.keys(),
    ...simulation.workloads.filter(({ answer }) => !answer.allowed).map(({ manifest }) => manifest),
  ]);
  return [
    ...findings.filter(({ severity }) => severity !== 'note').map(({ place, rule }) => ({ place, rule })),
    ...refused.map(({ origin }) => ({ place: origin })),
  ];
}

const mayAdmit = ({ manifest: { object } }: Operand): boolean =>
  grantsRights(object) || object.kind === 'ServiceAccount';

/** Once an account or a grant is withheld or unknown, the refusal of any pod may be for want of that. */
export function withheld(
  all: readonly Operand[],
  lacksGrant: boolean,
  trial: (manifests: Manifest[]) => Judgement,
): Withheld[] {
  const doubt = 'an account or a grant that it may need was not judged';
  const operands = all.map((each) =>
    lacksGrant && workloadKindOf(each.manifest.object) ? { ...each, doubt: each.doubt ?? doubt } : each,
  );
  if (!operands.some((each) => each.doubt)) return [];
  const faults = faultsIn(trial(operands.map(({ manifest }) => manifest)));
  const out = operands.flatMap((operand) => {
    const { document, path } = operand.manifest.origin;
    const fault = faults.find(({ place }) => place.document === document && startsWith(place.path, path));
    return operand.doubt && fault ? { ...operand, ...fault } : [];
  });
  if (!out.some(mayAdmit)) return out;
  const rest = operands.filter(({ manifest }) => !out.some((each) => each.manifest === manifest));
  return [...out, ...withheld(rest, true, trial)];
}

export async function unjudgedOfWithheld({
  manifest: { object },
  doubt,
  place,
  rule,
}: Withheld): Promise<UnjudgedDraft[]> {
  const holds = heldByObject(object);
  if (!holds) return [];
  const [{ position } = writtenAt(place)] = (await place.document.trace?.([place])) ?? [];
  const reason = `${rule ? `it may break ${rule}` : 'it may be refused'}, but ${doubt}`;
  return [{ object: refOf(object), file: position.file, line: position.line, reason, help: RENDER_HELP, holds }];
}
