import { groupBy } from '../core/collections.js';
import type { RuleResult } from '../core/finding.js';
import { placeOf } from '../core/manifest.js';
import { listed } from '../core/phrases.js';
import type { KubeObject } from '../k8s/object.js';
import {
  annotationsToPrecede,
  eventsOf,
  goesOnSuccess,
  HOOK,
  isHook,
  ON_SUCCESS,
  weightOf,
} from '../simulate/helm/hooks.js';
import type { JudgedWorkload, Simulation } from '../simulate/simulation.js';
import { mayBeRetimed, mistimedFor, retimingOf, titlesOf } from './fixing/hook-order.js';
import { accountPlace } from './workload-words.js';

/** Why an object of the chart does not exist when Helm creates a workload. */
function whyAbsent(object: KubeObject, { manifest, turn }: JudgedWorkload): string {
  const [event, events] = [turn?.event, eventsOf(object)];
  if (turn?.isSync) return 'Argo CD runs the hook as PreSync, and creates that in a later phase or wave';
  if (events.length === 0) {
    if (!event) return 'Helm creates SCCs after Pods';
    if (event === 'pre-install') return 'Helm creates it only after the pre-install hooks';
    return event === 'post-delete'
      ? 'Helm deletes it before the post-delete hooks'
      : `Helm deletes it with a hook of the same name, before this ${event} hook`;
  }
  if (event && events.includes(event)) {
    const [its, own] = [weightOf(object), weightOf(manifest.object)];
    return its > own
      ? `it is a later hook, of weight ${its} against ${own}`
      : 'it is a later hook: at the same weight, Helm goes by name and then by kind';
  }
  const isDeleted =
    event !== 'pre-install' && goesOnSuccess(object) && events.some((each) => each.endsWith('-install'));
  return `it is a hook only for ${listed(events)}${isDeleted ? `, and ${ON_SUCCESS} deletes it` : ''}`;
}

/** What a workload lacks in Helm's order, and why, if that is what decides its answer. */
export function lackInTurn(workload: JudgedWorkload): string | undefined {
  const [first] = workload.turn?.lacking ?? [];
  if (!first) return undefined;
  const purpose = first.object.kind === 'ServiceAccount' ? '' : ` to use ${workload.turn?.scc}`;
  const needer = workload.turn?.event ? `this ${workload.turn.event} hook` : 'the pod';
  return `${needer} needs ${titlesOf([first])}${purpose}, but ${whyAbsent(first.object, workload)}`;
}

const spelt = (annotations: readonly [string, string][]): string =>
  listed(annotations.map(([key, value]) => `${key}: "${value}"`));

function adviceFor(simulation: Simulation, workload: JudgedWorkload): string {
  const mistimed = mistimedFor(simulation, workload);
  if (mayBeRetimed(simulation, workload, mistimed)) {
    const alike = groupBy(mistimed, ({ object }) => spelt(retimingOf(simulation, workload, object)));
    return [...alike].map(([annotations, same]) => `annotate ${titlesOf(same)} with ${annotations}`).join('; ');
  }
  const annotations = spelt(Object.entries(annotationsToPrecede([workload.manifest.object])));
  const copies = mistimed.length > 1 ? 'copies' : 'a copy';
  return `give it ${copies} of ${titlesOf(mistimed)} under another name, annotated with ${annotations}`;
}

/** The words for a workload that is refused because of Helm's order. */
export function orderReason(
  simulation: Simulation,
  workload: JudgedWorkload,
): Pick<RuleResult, 'label' | 'help' | 'place' | 'related'> | undefined {
  const { manifest, turn } = workload;
  const label = lackInTurn(workload);
  if (!label || !turn) return undefined;
  return {
    label,
    help: adviceFor(simulation, workload),
    place: isHook(manifest.object) ? placeOf(manifest, ['metadata', 'annotations', HOOK]) : accountPlace(workload),
    related: turn.lacking.map((each) => ({
      place: placeOf(each, ['metadata', 'name']),
      message: `${titlesOf([each])} does not exist then`,
    })),
  };
}
