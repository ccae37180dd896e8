// Says what of an operator's roles got no verdict.
import { basename } from 'node:path';
import { unique, uniqueBy } from '../../core/collections.js';
import { heldByText } from '../../core/contents.js';
import type { FoundFile } from '../../core/input.js';
import { listed } from '../../core/phrases.js';
import type { UnjudgedDraft } from '../../core/unjudged.js';
import { locate } from '../../yaml/locate.js';
import { digestOf, unjudgedFile } from '../parsing/unjudged.js';
import { refusedSettingAt } from './bearing.js';
import type { OperatorFiles } from './files.js';
import type { Gap, Outcome } from './operands.js';

export const RENDER_HELP = 'render it as the operator does, and pass the result to --operands';
const SWITCH_HELP = 'turn it on in the sample resource, or render it so and pass the result to --operands';

/** Variables that only tell OpenShift from plain Kubernetes. A branch that they alone turn off never runs here. */
const PLATFORM = /^_*(?:(?:is_|on_)?(?:openshift|ocp|k8s|kubernetes)(?:_cluster)?|api_groups)$/;

export function unjudgedOfGap({ file, line, cause, holds }: Gap): UnjudgedDraft[] {
  return holds
    ? [{ file, line, holds, reason: `what Ansible applies is not known, since ${cause}`, help: RENDER_HELP }]
    : [];
}

function switchedOff(
  file: string,
  found: { line: number; setting: string },
  variables: readonly string[],
): UnjudgedDraft[] {
  const isPlatform = (name: string): boolean => PLATFORM.test(name);
  // To fix an ordinary ID only on plain Kubernetes is the right thing to do.
  const isOrdinaryId = /^(?:fsGroup|runAsUser: [1-9])/.test(found.setting);
  if (variables.every(isPlatform) || (isOrdinaryId && variables.some(isPlatform))) return [];
  const reason = `${found.setting} is off for the sample on OpenShift, and depends on ${listed(unique(variables))}`;
  return [{ file, line: found.line, reason, help: SWITCH_HELP, holds: 'pods' }];
}

/** The branches of applied templates that were not taken, and that hold something which the default SCCs refuse. */
export function untakenBranches(outcomes: readonly Outcome[]): UnjudgedDraft[] {
  const readings = uniqueBy(
    outcomes.flatMap((outcome) => outcome.readings),
    ({ file }) => file,
  );
  return readings.flatMap(({ file, untaken, lines }) =>
    untaken.flatMap((branch) => {
      const found = refusedSettingAt(file, branch);
      // Another pass of a loop may have taken it.
      if (found) return lines.includes(found.line) ? [] : switchedOff(file.name, found, branch.variables);
      const included = branch.included?.map((part) => refusedSettingAt(part.template, part)).find(Boolean);
      return included ? switchedOff(file.name, { ...included, line: branch.line }, branch.variables) : [];
    }),
  );
}

/** What holds pods or rights, and is not applied for the samples. */
export function notApplied(
  candidates: readonly FoundFile[],
  outcomes: readonly Outcome[],
  files: OperatorFiles,
  reason = 'no task was found to apply it for the sample resource',
): UnjudgedDraft[] {
  const skipped = outcomes.flatMap((outcome) => outcome.skipped);
  const reached = new Set(
    outcomes.flatMap(({ readings, taskFiles }) => [...readings.map(({ file }) => file.name), ...taskFiles]),
  );
  const why = { reason, help: RENDER_HELP };
  const inline = skipped.flatMap(({ text, place }) =>
    unjudgedFile(place.document.file, text, heldByText(text), why).map((entry) => ({
      ...entry,
      line: locate(place).line,
    })),
  );
  const whole = candidates.flatMap(({ name, path }): UnjudgedDraft[] => {
    if (reached.has(name)) return [];
    const file = files.find(path, []);
    if (!file) return /\.(?:ya?ml|json|j2)$/.test(name) ? [{ file: name, ...why, holds: 'rights' }] : [];
    const holds = heldByText(file.text);
    const found = holds && refusedSettingAt(file, { line: 1, end: Infinity });
    const variables = skipped.find(({ text }) => text.includes(basename(name)))?.variables ?? [];
    const [named] = found ? switchedOff(name, found, variables) : [];
    return named
      ? [{ ...named, holds: holds!, digest: digestOf(file.text) }]
      : unjudgedFile(name, file.text, holds, why);
  });
  return [...inline, ...whole];
}
