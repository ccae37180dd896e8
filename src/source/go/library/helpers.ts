import { groupOfPackage, isVersioned } from '../api-types.js';
import { itemsOf } from '../expressions.js';
import { constant, ITEMS, LONGEST_STRING, onlyString, stored, thingsIn, unionOf, type Value } from '../values.js';
import type { Handler } from './record.js';

const POINTER_PACKAGE = /\/(ptr|pointer|lo|swag|aws|proto|to)$/;
const ACCESSOR = /^[GS]et(OwnerReferences|Kind|APIVersion|UID)$/;

/** Functions of other modules that only pass a value on or copy it. */
export const handleHelpers: Handler = ({ package: path, name, values }, { interpreter }) => {
  if (path === undefined) return undefined;
  const { heap } = interpreter;
  const first = values[0] ?? [];
  if (POINTER_PACKAGE.test(path) && /^(To|ToPtr|Of|Bool|String|Int(32|64)?)(Ptr)?$/.test(name)) return first;
  if (POINTER_PACKAGE.test(path) && name.endsWith('Deref')) return unionOf([...values, heap.unknown()]);
  if (path.endsWith('/rest') && /^(CopyConfig|AddUserAgent)$/.test(name))
    return name === 'CopyConfig' ? thingsIn(first).map((config) => heap.copy(config, 0)) : first;
  if (path.endsWith('/rest') && name.includes('RESTClientFor'))
    return [heap.make({ isOpaque: true, role: { as: 'rest', parts: {} } })];
  if (path.endsWith('/api/meta') && name === 'Accessor') return first;
  if (path.endsWith('/runtime') && name === 'NewScheme') return [heap.make({ role: { as: 'scheme' } })];
  if (path === 'fmt' && name === 'Sprintf') return formatted(values);
  if (/(^|\/)slices$/.test(path) && /^(Concat|Clone)$/.test(name))
    return [
      heap.make({
        element: thingsIn(first)[0]?.element,
        fields: new Map([[ITEMS, unionOf(values.map((list) => itemsOf(interpreter, list)))]]),
      }),
    ];
  return undefined;
};

/** The methods that copy an object, or get or set one of its fields. */
export const handleAccessors: Handler = ({ name, receiver, values, callSite }, { interpreter: { heap } }) => {
  const first = values[0] ?? [];
  if (name === 'ToUnstructured') return thingsIn(first).map((object) => heap.copy(object, 0));
  if (!receiver) return undefined;
  if (/^DeepCopy(Object)?$/.test(name)) return [heap.copy(receiver)];
  if (/^Get(ObjectMeta|ObjectKind)$/.test(name)) return [receiver];
  const field = ACCESSOR.exec(name)?.[1];
  if (field && name.startsWith('Get')) return heap.read(receiver, field);
  if (field) {
    heap.write(receiver, field, first, callSite);
    return [];
  }
  if (name === 'DeepCopyInto')
    for (const target of thingsIn(first))
      for (const [each, held] of heap.copy(receiver).fields) heap.write(target, each, held, callSite);
  if (name === 'SetUnstructuredContent') heap.write(receiver, 'Object', first, callSite);
  if (name === 'UnstructuredContent') return stored([receiver], 'Object');
  return undefined;
};

/** What `fmt.Sprintf` makes of constant strings. */
function formatted([format, ...values]: Value[]): Value | undefined {
  const [start, ...rest] = onlyString(format)?.split(/%[sv]/) ?? [];
  const parts = values.map(onlyString);
  if (start === undefined || rest.length !== parts.length || parts.includes(undefined)) return undefined;
  if (parts.reduce((sum, part = '') => sum + part.length, 0) > LONGEST_STRING) return undefined;
  return constant(start + rest.map((text, index) => `${parts[index]}${text}`).join(''));
}

/** The group of the events that each of a manager's recorders writes. */
const GROUPS = new Map<string | undefined, string>([
  ['GetEventRecorderFor', ''],
  ['GetEventRecorder', 'events.k8s.io'],
]);

export const handleEvents: Handler = ({ name, receiver, callSite }, run) => {
  const group = GROUPS.get(receiver?.madeBy);
  if (group === undefined || !/^(Event|(Annotated)?Eventf)$/.test(name)) return undefined;
  const request = { ...run.site(callSite), type: { group, resource: 'events' } };
  run.requests.push(
    { ...request, verbs: [['create']], action: 'this event' },
    { ...request, verbs: [['patch']], action: 'this event', onlyIf: request.onlyIf ?? 'it happens again' },
  );
  return [];
};

const REFLECTED = 'reflected';

/** The ways in which a helper for any kind makes a blank twin of an object, or walks a list. */
export const handleReflection: Handler = (
  { package: path = '', name, receiver, values, callSite },
  { interpreter },
) => {
  const { heap } = interpreter;
  const first = values[0] ?? [];
  const mirror = (value: Value): Value => [heap.make({ fields: new Map([[REFLECTED, value]]) })];
  if (path === 'reflect') {
    if (name === 'ValueOf' || name === 'TypeOf') return mirror(first);
    if (name === 'Indirect') return first;
    if (name === 'New')
      return mirror(
        thingsIn(stored(first, REFLECTED)).map(({ type }) => heap.make({ type, isOpaque: true, isZero: true })),
      );
  }
  if (path.endsWith('/api/meta') && /^(ExtractList|EachListItem)$/.test(name)) {
    const lists = thingsIn(first).flatMap((list) => thingsIn(heap.read(list, 'Items')));
    const items = unionOf(lists.map((list) => heap.read(list, ITEMS)));
    interpreter.callAny(values[1] ?? [], [items], callSite);
    return [heap.make({ fields: new Map([[ITEMS, items]]) })];
  }
  if (!receiver?.fields.has(REFLECTED)) return undefined;
  if (name === 'Type' || name === 'Elem') return [receiver];
  return name === 'Interface' ? stored([receiver], REFLECTED) : undefined;
};

const PACKAGES = /^(k8s\.io|github\.com\/openshift)\/client-go\/(\w+\/)?applyconfigurations\//;
const MAKER = 'an apply configuration';

/** The builders of what server-side apply sends, as in `Deployment(name, namespace).WithSpec(…)`. */
export const handleApplyConfigurations: Handler = ({ package: path = '', name, receiver, values, callSite }, run) => {
  const { heap } = run.interpreter;
  if (PACKAGES.test(path) && isVersioned(path)) {
    // Only the builder of a whole object takes arguments.
    const apiType =
      values.length > 0 ? { group: groupOfPackage(path), kind: name.replace(/^Extract|Status$/g, '') } : undefined;
    return [heap.make({ madeBy: MAKER, callSite, apiType })];
  }
  if (receiver?.madeBy !== MAKER || !name.startsWith('With')) return undefined;
  const field = name.slice('With'.length);
  const items = unionOf([stored([receiver], field, ITEMS), ...values]);
  const value = field === 'OwnerReferences' ? [heap.make({ fields: new Map([[ITEMS, items]]) })] : (values[0] ?? []);
  heap.write(receiver, field, value, callSite);
  return [receiver];
};
