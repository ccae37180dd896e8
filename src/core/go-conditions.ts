import type { Flag } from './go.js';

const PLATFORM = String.raw`[\w.]*(openshift|ocp)(cluster|platform)?(\(\))?`;
const NAMED = String.raw`"?[\w.]*openshift\w*"?`;
const ON_PLATFORM = new RegExp(String.raw`^(${PLATFORM}|[\w.()]+ == ${NAMED})$`, 'i');
const OFF_PLATFORM = new RegExp(String.raw`^(!${PLATFORM}|[\w.()]+ != ${NAMED})$`, 'i');
const PROBE =
  /[aA]vailab|[sS]upport(ed|s)|[iI]nstalled|[dD]iscover|[cC]apabilit|(\b|[a-z])(CRD|Crd|GVK|API|Api)s?(Exists?|Present|Found)|\b(has|Has|is|Is)\w*(CRD|Crd|API)s?\b/;
const FEATURE_GATE = /[fF]eature|Gates?\b|\bgates?\b/;
/** A field of the program's configuration, or a method that tells what it is to use. */
const SETTING = /([cC]onfig|[cC]fg|[oO]pts|[oO]ptions|[sS]ettings)\.[A-Z]|\.\w*Use[A-Z]\w*\(\)/;
/** A private switch of a method's receiver, which is set when that is made. */
const OWN_SWITCH = /^!?[a-z]{1,2}\.(has|use)[A-Z]\w*$/;
const OPTION =
  /enable|disable|config(?!maps?\b)|cfg|\bconf\b|opts|option|setting|mode\b|flag|getenv|viper|webhook|metrics/i;

/** Whoever may write a custom resource decides these, so an install cannot leave them off. */
const readsResource = (condition: string): boolean => /\b(Spec|Status|spec)\b/.test(condition);

/** The conditions that `&&` joins at the top. */
export function partsOf(condition = ''): string[] {
  const parts: string[] = [];
  const isOpen = (part: string): boolean => part.split('(').length > part.split(')').length;
  for (const piece of condition ? condition.split(' && ') : [])
    parts.push(isOpen(parts.at(-1) ?? '') ? `${parts.pop()} && ${piece}` : piece);
  return parts;
}

/** How a condition comes out on OpenShift, if it asks for nothing but the platform. */
export function outcomeOnOpenShift(condition: string): boolean | undefined {
  const negated = /^!\((.*)\)$/s.exec(condition)?.[1];
  if (negated !== undefined) {
    const outcome = outcomeOnOpenShift(negated);
    return outcome === undefined ? undefined : !outcome;
  }
  if (readsResource(condition) || /no[nt]_?(openshift|ocp)/i.test(condition)) return undefined;
  return ON_PLATFORM.test(condition) || (OFF_PLATFORM.test(condition) ? false : undefined);
}

/** Whether a condition asks if the cluster serves an API. */
export const probesApi = (condition: string): boolean =>
  PROBE.test(condition) && !readsResource(condition) && !/Replicas|Condition/.test(condition);

const testsSetting = (condition: string): boolean =>
  (FEATURE_GATE.test(condition) || SETTING.test(condition) || OWN_SWITCH.test(condition)) && !readsResource(condition);

/** Whether a condition asks how the program is configured. */
export const asksForOption = (condition: string): boolean =>
  testsSetting(condition) || (OPTION.test(condition) && !readsResource(condition));

/** The flag that `--name` stands for, or a variable or field of the name that the flag was bound to. */
export function flagNamedBy(flags: readonly Flag[], text: string): Flag | undefined {
  const name = readsResource(text) ? undefined : /^\*?(?:\w+\.)*(\w+)$/.exec(text)?.[1]?.toLowerCase();
  const [first, ...others] = flags.filter(
    (flag) => text === `--${flag.name}` || (name !== undefined && flag.variable?.toLowerCase() === name),
  );
  return others.every((other) => other.name === first?.name) ? first : undefined;
}

export function flagsIn(flags: readonly Flag[], condition: string): Flag[] {
  return (condition.match(/[\w.]+/g) ?? []).flatMap((word) => flagNamedBy(flags, word) ?? []);
}

/** Whether the install or the cluster decides a condition that a controller tests, and not the object at hand. */
export function isUpToInstall(flags: readonly Flag[], condition: string): boolean {
  if (condition.includes('||')) return false;
  return partsOf(condition).some(
    (part) =>
      outcomeOnOpenShift(part) === false ||
      isOutsideCluster(part) ||
      probesApi(part) ||
      testsSetting(part) ||
      part.startsWith('os.Getenv(') ||
      flagNamedBy(flags, part)?.isSwitch,
  );
}

/** Whether a condition holds only on a developer's machine, where the account is not used. */
export const isOutsideCluster = (condition: string): boolean =>
  /^!\(?[\w.]*in_?cluster(\(\))?\)?$|^[\w.]*(run\w*local(ly)?|outofcluster)(\(\))?$/i.test(condition);
