import { groupBy } from '../../../core/collections.js';
import { removeField, setField } from '../../../core/edit.js';
import type { RuleResult } from '../../../core/finding.js';
import { placeOf } from '../../../core/manifest.js';
import { valueAt } from '../../../k8s/field-path.js';
import { refOf, titleOf } from '../../../k8s/object.js';
import type { Simulation } from '../../../simulate/simulation.js';
import type { FixCandidate, FixRequest } from '../../fixing/fix-candidate.js';
import type { Rule } from '../../rule.js';
import { alreadyOnCluster, isToMend } from '../specs.js';
import { classOf, controllerOf } from './classes.js';
import { convert, type Outcome } from './conversion.js';
import { type Ingress, ingressesIn } from './ingress.js';
import { ingressNoRouteLogs } from './logs.js';
import { REASONS } from './reasons.js';

function outcomeOf(simulation: Simulation, ingress: Ingress): Outcome {
  const { release } = simulation;
  const manifests = [...simulation.manifests, ...alreadyOnCluster(simulation)];
  const { name, path } = classOf(ingress);
  const controller = controllerOf(name, manifests);
  if (controller === 'own') return { hasRoute: false, skipped: [] };
  return controller || !release.has.routesFollowClassAndPathType
    ? convert({ ingress, manifests, release })
    : { hasRoute: false, skipped: [{ reason: 'class', path }] };
}

function resultsFor(simulation: Simulation, ingress: Ingress): RuleResult[] {
  const { manifest } = ingress;
  const object = refOf(manifest.object);
  const { hasRoute, skipped } = outcomeOf(simulation, ingress);
  return [...groupBy(skipped, ({ reason }) => reason)].map(([reason, [first, ...others]]) => ({
    ...REASONS[reason],
    // The cluster may run another controller, and a rule for any host is a spare beside those that name one.
    severity: reason === 'class' || (reason === 'no-host' && hasRoute) ? 'note' : 'warning',
    title: `${hasRoute ? 'part of ' : ''}${titleOf(object)} gets no Route`,
    subject: reason,
    place: placeOf(manifest, first!.path),
    related: others.map(({ path }) => ({ place: placeOf(manifest, path), message: 'here too' })),
    object,
  }));
}

/** No path means the same as `/` to every controller. Any other change would alter what is served on plain Kubernetes. */
function* candidates(request: FixRequest): Generator<FixCandidate> {
  const {
    simulation,
    finding: { subject },
  } = request;
  const ingress = ingressesIn(simulation.manifests).find(({ manifest }) => isToMend(request, manifest));
  if (!ingress || subject !== 'passthrough-path') return;
  const { manifest } = ingress;
  const paths = outcomeOf(simulation, ingress).skipped.flatMap(({ reason, path }) =>
    reason === subject ? [path] : [],
  );
  if (paths.some((path) => valueAt(manifest.object, path) !== '/')) return;
  yield {
    summary: REASONS[subject].help,
    edits: paths.flatMap((path) => [
      setField(manifest, [...path.slice(0, -1), 'pathType'], 'ImplementationSpecific'),
      removeField(manifest, path),
    ]),
    widensAccess: false,
  };
}

export const ingressNoRoute: Rule<'platform/ingress-no-route'> = {
  id: 'platform/ingress-no-route',
  level: 'warning',
  summary: 'OpenShift makes no Route for an Ingress, or for a part of it, so no request arrives.',
  check: (simulation) => ingressesIn(simulation.manifests).flatMap((ingress) => resultsFor(simulation, ingress)),
  fix: { stage: 'run', candidates },
  logs: ingressNoRouteLogs,
};
