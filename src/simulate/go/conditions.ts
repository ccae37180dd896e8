import type { Excuse, Flag, Request } from '../../core/go.js';
import {
  asksForOption,
  flagNamedBy,
  isOutsideCluster,
  outcomeOnOpenShift,
  partsOf,
  probesApi,
} from '../../core/go-conditions.js';
import { valueAt } from '../../k8s/field-path.js';
import { openCondition, type Program } from './programs.js';

/** What is left of the condition of a request once the install has had its say. */
export interface Outlook {
  /** Unset if the request is always made. */
  onlyIf?: string;
  /** `off` if the install is seen to turn it off, or the code does without it; otherwise what the condition asks about, if that can be told. */
  turnsOn?: 'off' | 'probe' | 'option';
}

const TRUE = /^(1|t|true)$/i;
const FALSE = /^(0|f|false)$/i;

/** The value of a flag, as the container passes it or else by default. */
function valueOf({ words }: Program, { name, isSwitch, byDefault }: Flag): string | undefined {
  const index = words.findLastIndex((word) => word === `--${name}` || word === `-${name}`);
  if (index < 0) return words.some((word) => word.startsWith('$')) ? undefined : byDefault;
  const next = words[index + 1] ?? '';
  if (next.includes('$')) return undefined;
  return isSwitch ? String(!FALSE.test(next)) : next.startsWith('-') ? '' : next;
}

/** Empty if the pod does not set it, and unset if its value is only known on the cluster. */
function variableOf({ workload }: Program, name: string): string | undefined {
  const containers = workload.pod.object.spec.containers ?? [];
  const entry: unknown = containers
    .flatMap((container) => valueAt(container, ['env']) ?? [])
    .find((each) => valueAt(each, ['name']) === name);
  if (!entry) return containers.some((container) => valueAt(container, ['envFrom'])) ? undefined : '';
  const value = valueAt(entry, ['value']) ?? '';
  return typeof value === 'string' && !value.includes('$(') && !valueAt(entry, ['valueFrom']) ? value : undefined;
}

function outcomeOf(program: Program, flags: readonly Flag[], part: string): boolean | undefined {
  const onOpenShift = isOutsideCluster(part) ? false : outcomeOnOpenShift(part);
  if (onOpenShift !== undefined) return onOpenShift;
  const negated = /^!\((.*)\)$|^!([\w.*]+)$/s.exec(part);
  if (negated) {
    const outcome = outcomeOf(program, flags, negated[1] ?? negated[2]!);
    return outcome === undefined ? undefined : !outcome;
  }
  const [, subject = part, operator, wanted] = /^(\S+) ([!=]=) "([^"]*)"$/.exec(part) ?? [];
  const variable = /^os\.Getenv\("(\w+)"\)$/.exec(subject)?.[1];
  const flag = flagNamedBy(flags, subject);
  const value = variable ? variableOf(program, variable) : flag && valueOf(program, flag);
  if (value === undefined) return undefined;
  return operator ? (value === wanted) === (operator === '==') : TRUE.test(value);
}

const EXCUSES: Readonly<Record<Excuse, string>> = {
  forbidden: 'it is to succeed; the code tolerates Forbidden',
  dropped: 'it is to succeed; the code goes on without it',
  review: 'it is to be made; the code first asks whether it may',
  discovery: 'the cluster serves its API',
};

export function outlookOf(program: Program, site: Request): Outlook {
  const { excuse, verbs } = site;
  // A cache that may not list waits for ever, and returns no Forbidden.
  const isCached = verbs.every((set) => set.includes('list') && set.includes('watch'));
  if (excuse === 'review' || (excuse && excuse !== 'discovery' && !isCached))
    return { onlyIf: EXCUSES[excuse], turnsOn: 'off' };
  const parts = partsOf(openCondition(program, site)).map((text) => ({
    text,
    outcome: outcomeOf(program, site.flags ?? [], text),
  }));
  const open = parts.flatMap(({ text, outcome }) => (outcome ? [] : text));
  const onlyIf = open.join(' && ') || undefined;
  if (parts.some(({ outcome }) => outcome === false)) return { onlyIf, turnsOn: 'off' };
  if (excuse === 'discovery' && !open.some(asksForOption))
    return { onlyIf: onlyIf ?? EXCUSES[excuse], turnsOn: 'probe' };
  return { onlyIf, turnsOn: open.some(probesApi) ? 'probe' : open.some(asksForOption) ? 'option' : undefined };
}

/** The groups that a probe finds on OpenShift, and may miss elsewhere. */
const ALWAYS_SERVED = /\.openshift\.io$|^monitoring\.coreos\.com$/;

/** Whether nothing suggests that a condition ever holds. An install that allows a request means it to be made. */
export function isRemoteFor({ turnsOn }: Outlook, group: string, isAllowed: boolean): boolean {
  if (turnsOn === 'probe') return !isAllowed && !ALWAYS_SERVED.test(group);
  return turnsOn === 'option' ? !isAllowed : turnsOn === 'off';
}
