import type { ApiType, Request } from '../../../core/go.js';
import { type AbstractObject, type CallSite, onlyString, stored, thingsIn, type Value } from '../values.js';
import { flagBehind } from './flags.js';
import type { Call, Handler, Run } from './record.js';

const RESOURCE_LOCK = 'k8s.io/client-go/tools/leaderelection/resourcelock';
const LEASES = { group: 'coordination.k8s.io', resource: 'leases' };
const CONFIG_MAPS = { group: '', resource: 'configmaps' };
const LOCKED = [LEASES, CONFIG_MAPS, { group: '', resource: 'endpoints' }];
/** A manager with one of these options is of a release that locks nothing but a Lease. */
const RECENT_OPTIONS = ['Metrics', 'Cache', 'Client', 'WebhookServer'];

/** What a lock such as `configmapsleases`, `LeasesResourceLock` or `LeaseLock` is kept in. */
const lockedBy = (name = ''): ApiType[] =>
  LOCKED.filter(({ resource }) => name.toLowerCase().includes(resource.slice(0, -1)));

function lockNamed(value: Value = []): string | undefined {
  return value.length === 1 && value[0]!.is === 'foreign' ? value[0]!.name : onlyString(value);
}

function elect(run: Run, callSite: CallSite, types: ApiType[], more: Partial<Request> = {}): void {
  if (types.length === 0) run.giveUp(callSite, 'the kind of this lock is not known');
  const site = run.site(callSite);
  const onlyIf = [site.onlyIf, more.onlyIf].filter(Boolean).join(' && ') || undefined;
  const flags = [...(site.flags ?? []), ...(more.flags ?? [])];
  const verbs = [['get', 'create', 'update']];
  for (const type of types)
    run.requests.push({ ...site, type, verbs, action: 'leader election', isElection: true, ...more, onlyIf, flags });
}

/** The election that a manager holds, if its options ask for one. */
export function electWith({ callSite }: Call, run: Run, options: Value): void {
  const wanted = stored(options, 'LeaderElection');
  const isFixed = wanted.every(({ is }) => is === 'constant');
  const isOn = wanted.map((atom) => atom.is === 'constant' && atom.value === true);
  if ((isFixed && !isOn.includes(true)) || stored(options, 'LeaderElectionResourceLockInterface').length > 0) return;
  const flag = flagBehind(run, wanted);
  const onlyIf = isOn.every(Boolean) ? undefined : flag ? `--${flag.name}` : 'leader election is enabled';
  const when = { onlyIf, flags: flag && [flag] };
  const [written] = thingsIn(options);
  const where = written?.setAt?.get('LeaderElection') ?? callSite;
  const lock = stored(options, 'LeaderElectionResourceLock');
  if (lock.length > 0) return elect(run, where, lockedBy(lockNamed(lock)), when);
  const isRecent = RECENT_OPTIONS.some((name) => written?.fields.has(name));
  elect(run, where, [LEASES], { ...when, ...(!isRecent && { formerly: CONFIG_MAPS }) });
}

export const handleLocks: Handler = ({ package: path, name, values, callSite }, run) => {
  if (path !== RESOURCE_LOCK || !name.startsWith('New')) return undefined;
  elect(run, callSite, lockedBy(lockNamed(values[0])));
  return [];
};

/** `resourcelock.LeaseLock{…}` and its older siblings. */
export function lockLiteral({ type, callSite }: AbstractObject, run: Run): void {
  if (callSite && type?.package === RESOURCE_LOCK && /^(Lease|ConfigMap|Endpoints)Lock$/.test(type.name))
    elect(run, callSite, lockedBy(type.name));
}
