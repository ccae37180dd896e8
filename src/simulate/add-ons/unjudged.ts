import { type Contents, contentsOf, heldByDocument, holding } from '../../core/contents.js';
import { changed } from '../../core/edit.js';
import type { Manifest } from '../../core/manifest.js';
import { isRecord, type KubeObject } from '../../k8s/object.js';
import { podFields } from '../../k8s/schema/pod.js';
import type { Simulation } from '../simulation.js';
import { Field } from './field.js';
import { addOnAt } from './judge.js';
import type { AddOnObject } from './pods.js';
import { runsIn } from './tekton.js';
import { specOf } from './templates.js';

/** The user says where one pod is, and not that there is nothing else. */
function withoutJudgedPods(object: KubeObject, { pods }: AddOnObject): KubeObject {
  return pods.reduce((rest, { source }) => {
    const { path, value } = specOf(source);
    const others = Object.entries(isRecord(value) ? value : {}).filter(([key]) => !Object.hasOwn(podFields, key));
    return changed(rest, path, { op: 'set', value: Object.fromEntries(others) }) as KubeObject;
  }, object);
}

/** Such as the manifest that a script applies. */
function otherContents(manifest: Manifest, addOn: AddOnObject): Contents | undefined {
  const { metadata: _metadata, status: _status, kind: _kind, ...body } = manifest.object;
  const withoutRuns = runsIn(new Field(manifest)).reduce<unknown>(
    (rest, { path }) => changed(rest, [...path, 'kind'], { op: 'remove' }),
    body,
  );
  const holds = heldByDocument(withoutRuns);
  const left = addOn.kind.addOn === 'configured' ? contentsOf(withoutJudgedPods(manifest.object, addOn)) : undefined;
  return holds && left?.holds !== 'rights' ? holding(holds) : left;
}

/** What of an add-on's object got no verdict, each with the place to show. Nothing for an object of another kind. */
export function unjudgedOfAddOn(
  simulation: Simulation,
  manifest: Manifest,
): (Contents & { manifest: Manifest; content: unknown })[] | undefined {
  const addOn = addOnAt(simulation, manifest);
  if (!addOn) return undefined;
  const { object } = manifest;
  const other = otherContents(manifest, addOn);
  return [
    ...addOn.gaps.map(({ place, ...words }) => ({
      ...words,
      holds: 'pods' as const,
      manifest: { object, origin: place },
    })),
    ...(other ? [{ ...other, manifest }] : []),
  ].map((entry) => ({ ...entry, content: object }));
}
