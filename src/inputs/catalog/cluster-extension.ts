// What a ClusterExtension asks of OLM v1.
import type { Bundle, Package } from '../../core/catalog.js';
import { listed } from '../../core/phrases.js';
import { valueAt } from '../../k8s/field-path.js';
import type { KubeObject } from '../../k8s/object.js';
import { scalarAt } from '../parsing/rendered.js';
import type { Why } from '../parsing/unjudged.js';
import { offerOf } from './choose.js';
import { listAt } from './contents.js';
import type { Scope } from './operator-group.js';
import { compareVersions, versionTest } from './version-range.js';

export const catalogFilterOf = (extension: KubeObject): unknown => valueAt(extension, ['spec', 'source', 'catalog']);

/** OLM v1 has no default channel and no head: it takes the highest version that is allowed. */
export function highestBundle(filter: unknown, own: Package): Bundle | Why {
  const [range, wanted] = [scalarAt(filter, 'version').trim(), listAt(filter, 'channels').map(String)];
  const isAllowed = versionTest(range);
  if (!isAllowed) {
    const help = 'give the catalogue as a path, with --package, --bundle-version and --olm v1';
    return { reason: `its version range "${range}" was not understood`, help };
  }
  const channels = own.channels.filter(({ name }) => wanted.includes(name));
  if (wanted.length > 0 && channels.length === 0) {
    const help = offerOf({ noun: 'channel', wanted: '', offered: own.channels.map(({ name }) => name) });
    return { reason: `the package ${own.name} has no channel ${listed(wanted, undefined, 'or')}`, help };
  }
  const among = own.bundles.filter(
    ({ name }) => wanted.length === 0 || channels.some(({ entries }) => entries.includes(name)),
  );
  const allowed = among.filter(({ version }) => isAllowed(version));
  return (
    allowed.sort((a, b) => compareVersions(b.version, a.version))[0] ?? {
      reason: `the package ${own.name} has no version "${range}"${wanted.length > 0 ? ` in ${listed(wanted)}` : ''}`,
      help: offerOf({ noun: 'version', wanted: '', offered: among.map(({ version }) => version) }),
    }
  );
}

export function scopeOfExtension({ spec }: KubeObject, namespace: string): Scope {
  const account = scalarAt(valueAt(spec, ['serviceAccount']), 'name');
  const watched = scalarAt(valueAt(spec, ['config', 'inline']), 'watchNamespace');
  if (!watched) return { account };
  return watched === namespace
    ? { account, mode: 'OwnNamespace', targets: [] }
    : { account, mode: 'SingleNamespace', targets: [watched] };
}
