import type { Request } from '../../../core/go.js';
import { isUnstructured } from '../api-types.js';
import { type AbstractObject, type Atom, ITEMS, sameType, stored, thingsIn, type Value } from '../values.js';
import type { Run } from './record.js';

const WATCH = ['list', 'watch'];
/** The options, of any release, with which a manager's cache may be limited to some namespaces. */
const LIMITS = ['Namespace', 'NewCache', 'Namespaces', 'DefaultNamespaces', 'ByObject'];

const isUnlimited = (atom: Atom): boolean =>
  atom.is === 'thing' && atom.callSite !== undefined && !LIMITS.some((name) => atom.fields.has(name));

/** Whether the source shows all the options of every manager, and none of them can limit the cache. */
export function cachesEveryNamespace({ managers, hasOwnCache }: Run): boolean {
  const isOpen = (options: Value): boolean =>
    options.length > 0 && [...options, ...stored(options, 'Cache')].every(isUnlimited);
  return !hasOwnCache && managers.length > 0 && managers.every(isOpen);
}

/** Whether managers cache unstructured objects, as they do only when told; unset if the source does not tell. */
function cachesUnstructured(options: Value): boolean | undefined {
  const given = stored(options, 'Client', 'Cache', 'Unstructured');
  if (given.length === 0) return false;
  const [only, other] = given;
  return only?.is === 'constant' && !other && options.length === 1 ? only.value === true : undefined;
}

/** What a read takes: its own verb from the server, and `list` and `watch` from a cache. */
export function readOf(
  run: Run,
  cache: 'cached' | 'direct' | 'unknown',
  verb: string,
  object: AbstractObject,
): Pick<Request, 'verbs' | 'action' | 'isEverywhere'> {
  const options = run.managers.flat();
  const lists = [stored(options, 'ClientDisableCacheFor'), stored(options, 'Client', 'Cache', 'DisableFor')].flat();
  const item = object.type && { ...object.type, name: object.type.name.replace(/List$/, '') };
  const exempt = thingsIn(stored(lists, ITEMS));
  const isCached = isUnstructured(object)
    ? cachesUnstructured(options)
    : !exempt.some(({ type }) => sameType(type, item));
  const hasOwnClient = stored(options, 'NewClient').length > 0;
  if (cache === 'direct' || (cache === 'cached' && isCached === false && !hasOwnClient))
    return { verbs: [[verb]], action: 'this read' };
  // The cache is turned off by kind, which the type of these objects does not tell.
  const mayBeExempt = exempt.length > 0 && (isUnstructured(object) || item?.name === 'PartialObjectMetadata');
  const isSure =
    cache === 'cached' && isCached && !hasOwnClient && !mayBeExempt && thingsIn(lists).every((list) => !list.isOpaque);
  if (!isSure) return { verbs: [[verb], WATCH], action: 'this read' };
  const action = "a read through the manager's cache";
  return { verbs: [WATCH], action, ...(cachesEveryNamespace(run) && { isEverywhere: true }) };
}
