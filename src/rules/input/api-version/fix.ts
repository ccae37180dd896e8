import { removeField, setField } from '../../../core/edit.js';
import { sameValue } from '../../../core/equal.js';
import { placeOf } from '../../../core/manifest.js';
import { firstReleaseOn } from '../../../releases/names.js';
import type { Fixer } from '../../fixing/fix-candidate.js';
import { adviceFor } from './advice.js';
import { unservedIn } from './unserved.js';

export const withServedVersion: Fixer = function* ({ simulation, finding: { place } }) {
  const unserved = unservedIn(simulation).find(({ manifest }) => {
    const { document, path } = placeOf(manifest, ['apiVersion']);
    return document === place.document && sameValue(path, place.path);
  });
  if (!unserved || simulation.operands.has(unserved.manifest)) return;
  const { evident, rewrites = [] } = adviceFor(simulation, unserved);
  if (!evident) return;
  const first = unserved.versions.find(({ apiVersion }) => apiVersion === evident)?.served?.first;
  yield {
    summary: `write apiVersion: ${evident}${rewrites.length > 0 ? ', and the fields that keep its meaning there' : ''}`,
    edits: [
      setField(unserved.manifest, ['apiVersion'], evident),
      ...rewrites.map(([path, value]) =>
        value === undefined ? removeField(unserved.manifest, path) : setField(unserved.manifest, path, value),
      ),
    ],
    widensAccess: false,
    notes: first ? [`it then needs OpenShift ${firstReleaseOn(first)}, or Kubernetes 1.${first}, or later`] : [],
  };
};
