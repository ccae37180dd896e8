import { RUN_LEVEL_LABEL } from '../../../admission/scc/exemptions.js';
import { groupBy } from '../../../core/collections.js';
import { placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { titleOf } from '../../../k8s/object.js';
import { statedNamespace } from '../../../simulate/as-written.js';
import type { JudgedWorkload } from '../../../simulate/simulation.js';
import { selectionFor } from '../../../simulate/what-if.js';
import type { Rule } from '../../rule.js';

export const exemptNamespace: Rule<'scc/exempt-namespace'> = {
  id: 'scc/exempt-namespace',
  level: 'warning',
  summary: 'SCCs do not apply in this namespace, so passing here proves nothing.',
  *check(simulation) {
    const unchecked = simulation.workloads.filter(
      ({ answer }) => answer.allowed && answer.trace.scc?.skipped === 'exempt-namespace',
    );
    for (const [name, workloads] of groupBy(unchecked, ({ ref }) => ref.namespace)) {
      const namespace = simulation.state.namespace(name);
      const failing = workloads.filter(
        ({ creator, pod }) => namespace && !selectionFor(simulation, namespace, creator, pod.object).chosen,
      );
      const concerned = failing.length > 0 ? failing : workloads;
      const [first, ...others] = concerned as [JudgedWorkload, ...JudgedWorkload[]];
      const declared = simulation.originOf({ kind: 'Namespace', name });
      const byLabel =
        declared?.object.metadata.labels?.[RUN_LEVEL_LABEL] &&
        placeOf(declared, ['metadata', 'labels', RUN_LEVEL_LABEL]);
      const names = listed(
        concerned.map(({ ref }) => titleOf(ref)),
        2,
      );
      const isHardCoded =
        !byLabel && statedNamespace(simulation, first.manifest) && simulation.expanded.namespace !== name;
      const verb = (one: string, many: string): string => (concerned.length === 1 ? one : many);
      yield {
        // Many projects name `default` only as a place to start from, and such pods run wherever they are put.
        ...(isHardCoded && failing.length === 0 && { severity: 'note' as const }),
        title:
          failing.length > 0
            ? `${names} ${verb('passes', 'pass')} only because SCCs do not apply in ${name}`
            : `SCCs do not apply in ${name}`,
        label:
          failing.length > 0
            ? 'in an ordinary namespace, no SCC would admit the pods'
            : `${names} ${verb('gets', 'get')} no UID or other limits assigned here`,
        edits: isHardCoded ? [{ field: 'namespace' }] : [],
        help: byLabel
          ? `remove the label ${RUN_LEVEL_LABEL}, which is for the platform's own components`
          : isHardCoded
            ? `-n does not move what names its namespace: remove ${name} here, or name a namespace of its own`
            : 'install into a namespace of its own, and check it there with -n',
        subject: name,
        place: byLabel || placeOf(first.manifest, ['metadata', 'namespace']),
        related: others.map(({ manifest, ref }) => ({
          place: placeOf(manifest, ['metadata', 'name']),
          message: `${titleOf(ref)} too`,
        })),
        object: first.ref,
      };
    }
  },
};
