import type { ApiType, Request } from '../../../core/go.js';
import { apiTypesOf, apiTypeWritten, isUnstructured } from '../api-types.js';
import {
  type AbstractObject,
  onlyString,
  type Role,
  type Scheme,
  schemeIn,
  stored,
  thingsIn,
  type Value,
} from '../values.js';
import { electWith } from './leader-election.js';
import { cachesEveryNamespace, readOf } from './manager-cache.js';
import type { Call, Handler, Run } from './record.js';
import { isScopeFixed, functionAround, writtenArguments } from './scope.js';
import { SENDS_NOTHING } from './typed-methods.js';
import { contentOf, isApplyPatch } from './writes.js';

type Client = Extract<Role, { as: 'client' }>;

const MODULE = 'sigs.k8s.io/controller-runtime';
const WATCH = ['list', 'watch'];
const WRITES: Readonly<Record<string, string>> = {
  Create: 'create',
  Update: 'update',
  Patch: 'patch',
  Apply: 'patch',
  Delete: 'delete',
  DeleteAllOf: 'deletecollection',
};
const WITHOUT_STATUS =
  /^(Secret|ConfigMap|ServiceAccount|Endpoint(s|Slice)|NetworkPolicy|Lease|(Cluster)?Role(Binding)?|\w+Class|\w+WebhookConfiguration)$/;
const CHANGES_NOTHING = /^(nil|func\(\) error \{\s*return nil\s*\})$/;
const WRAPS_DELETE = /^func \([^)]*\) Delete\([^)]*\.DeleteOption\b/;
const CLIENT_TYPES = /^(Client|Reader|Writer|StatusClient|SubResourceClientConstructor|WithWatch|Cache|Informers)$/;
const SUBRESOURCE_TYPES = /^(StatusWriter|SubResource(Client|Reader|Writer))$/;

const isOwn = (path: string | undefined): boolean => path?.startsWith(MODULE) ?? false;

/** The scheme of a manager or client that is made with these options. */
function schemeOf(options: Value = []): Scheme | undefined {
  const given = stored(options, 'Scheme');
  if (given.length > 0) return schemeIn(given);
  return options.length > 0 && options.every((atom) => atom.is === 'thing' && atom.callSite) ? 'shared' : undefined;
}

export function clientIn(run: Run, abstractObject: AbstractObject | undefined, depth = 0): Client | undefined {
  if (!abstractObject || depth > 3) return undefined;
  if (abstractObject.role) return abstractObject.role.as === 'client' ? abstractObject.role : undefined;
  if (isOwn(abstractObject.type?.package) && CLIENT_TYPES.test(abstractObject.type?.name ?? ''))
    return { as: 'client', cache: 'unknown' };
  return run.interpreter.heap
    .embeddedIn(abstractObject)
    .map((each) => clientIn(run, each, depth + 1))
    .find(Boolean);
}

/** Calls `use` for each kind that an argument may be. */
function forEachKind(
  { callSite, name, receiver }: Call,
  run: Run,
  objects: Value | undefined,
  use: (type: ApiType, object: AbstractObject) => void,
): void {
  const isWatch = receiver?.role?.as === 'builder' && run.managers.length === 1;
  const scheme = isWatch ? schemeOf(run.managers[0]) : clientIn(run, receiver)?.scheme;
  let isResolved = false;
  for (const object of thingsIn(objects)) {
    run.forEachOf(apiTypesOf(run.interpreter, object), (type) => {
      isResolved = true;
      if (type.package && !isUnstructured(object))
        run.typeUses.push({ ...run.site(callSite), type, isRunning: run.isRunning, scheme });
      use(type, object);
    });
  }
  if (isResolved || objects?.length === 0) return;
  run.giveUp(callSite, `the kind of the object of this ${name} is not known`);
  run.interpreter.notePod('written');
}

function read(call: Call, run: Run, client: Client, verb: string, objects: Value | undefined): void {
  forEachKind(call, run, objects, (type, object) => {
    const { subresource } = client;
    const isDirect = subresource !== undefined || verb === 'watch';
    const need = readOf(run, isDirect ? 'direct' : client.cache, verb, object);
    // A list that is given no option is not limited to a namespace.
    const isBare = call.name === 'List' && call.values.length === 2 && client.cache === 'direct';
    if (isBare && !run.hasNamespacedClient && isScopeFixed(run, call.callSite)) need.isEverywhere = true;
    run.requests.push({ ...run.site(call.callSite), type, subresource, ...need });
    object.wasRead = true;
  });
}

function write(call: Call, run: Run, verb: string, objects: Value | undefined, more: Partial<Request> = {}): void {
  forEachKind(call, run, objects, (type, object) => {
    const content = more.subresource || verb.startsWith('delete') ? {} : contentOf(run, type, object);
    const site = run.site(call.callSite);
    // A helper for any kind writes the status only where there is one, and it has changed.
    if (more.subresource === 'status' && type.package?.startsWith('k8s.io/api/') && !object.fields.has('Status')) {
      if (WITHOUT_STATUS.test(type.kind ?? '')) return;
      site.onlyIf ??= 'its status has changed';
    }
    // A client that wraps another may change an object on its way out, which few kinds need.
    if (/^(patch|update)$/.test(verb) && WRAPS_DELETE.test(functionAround(call.callSite)))
      site.onlyIf ??= 'an option changes the object before it is deleted';
    run.requests.push({
      ...site,
      type,
      verbs: [[verb]],
      action: `this ${call.name}`,
      ...content,
      ...more,
    });
  });
}

function watchKind({ name, callSite }: Call, run: Run, type: ApiType): void {
  run.requests.push({
    ...run.site(callSite),
    type,
    verbs: [WATCH],
    action: 'this watch',
    ...(name === 'For' && { isReconciled: true }),
    ...(cachesEveryNamespace(run) && { isEverywhere: true }),
  });
}

function watch(call: Call, run: Run, objects: Value | undefined): void {
  forEachKind(call, run, objects, (type) => watchKind(call, run, type));
}

function onClient(call: Call, run: Run, client: Client): Value | undefined {
  const { name, values } = call;
  const verb = Object.hasOwn(WRITES, name) ? WRITES[name] : undefined;
  if (name === 'Status' || name === 'SubResource') {
    const subresource = name === 'Status' ? 'status' : onlyString(values[0]);
    if (subresource === undefined) run.giveUp(call.callSite, 'the name of this subresource is not known');
    return subresource === undefined ? [] : [run.interpreter.heap.make({ role: { ...client, subresource } })];
  }
  if (name === 'Get') read(call, run, client, 'get', values[client.subresource ? 1 : 2]);
  // Early releases took the options before the list.
  else if (name === 'List')
    read(
      call,
      run,
      client,
      'list',
      values.slice(1).find((value) => thingsIn(value).some(({ type }) => type?.name.endsWith('List'))) ?? values[1],
    );
  else if (name === 'Watch') read(call, run, client, 'watch', values[1]);
  else if (name === 'GetInformer') watch(call, run, values[1]);
  else if (name === 'GetInformerForKind') {
    const type = apiTypeWritten(values[1] ?? []);
    if (type) watchKind(call, run, type);
    else run.giveUp(call.callSite, 'the resource of this informer is not known');
  } else if (verb) {
    const { subresource } = client;
    const isApply = !subresource && (name === 'Apply' || isApplyPatch(values[2]));
    write(call, run, verb, values[1], { subresource, ...(isApply && { isApply, mayCreate: true }) });
  } else {
    // A struct that embeds a client may have the method from another of its parts.
    const isAlone = run.interpreter.heap.embeddedIn(call.receiver!).length < 2;
    if (isAlone && name !== 'IndexField' && !SENDS_NOTHING.test(name))
      run.giveUp(call.callSite, `what a client's ${name} asks for is not known`);
    return undefined;
  }
  return [];
}

function createOrUpdate(call: Call, run: Run): Value {
  const [, clients, objects = [], mutate = []] = call.values;
  const client = thingsIn(clients)
    .map((each) => clientIn(run, each))
    .find(Boolean) ?? { as: 'client', cache: 'unknown' };
  read(call, run, client, 'get', objects);
  run.interpreter.callAny(
    mutate.filter(({ is }) => is === 'function'),
    [objects],
    call.callSite,
  );
  write(call, run, 'create', objects);
  // An object that was not changed is not sent.
  if (!CHANGES_NOTHING.test(writtenArguments(call.callSite)[3] ?? ''))
    write(call, run, call.name === 'CreateOrPatch' ? 'patch' : 'update', objects, { mayCreate: true });
  return [];
}

export const handleControllerRuntime: Handler = (call, run) => {
  const { heap } = run.interpreter;
  const { name, values, receiver } = call;
  const made = (role: Role): Value => [heap.make({ role, isOpaque: true })];
  if (isOwn(call.package)) {
    const folder = call.package!.split('/').at(-1);
    if (name === 'NewManager' || (name === 'New' && folder === 'manager')) {
      run.managers.push(values[1] ?? []);
      electWith(call, run, values[1] ?? []);
      return made({ as: 'manager', scheme: schemeOf(values[1]) });
    }
    if (folder === 'client' && /^New(WithWatch)?$/.test(name))
      return made({ as: 'client', cache: 'direct', scheme: schemeOf(values[1]) });
    if (folder === 'cache' && name === 'New') {
      run.hasOwnCache = true;
      return made({ as: 'client', cache: 'unknown' });
    }
    if (folder === 'cluster' && name === 'New') {
      run.hasOwnCache = true;
      return [heap.make({ type: { package: call.package!, name: 'Cluster' }, isOpaque: true })];
    }
    if (name === 'NewNamespacedClient') run.hasNamespacedClient = true;
    if (name === 'RawPatch' && isApplyPatch(values[0])) return values[0];
    if (folder === 'client' && /^(New\w+Client|WithField\w+)$/.test(name)) return values[0];
    if (name === 'ApplyConfigurationFromUnstructured') return values[0];
    if (/^(New)?ControllerManagedBy$/.test(name)) return made({ as: 'builder' });
    if (/^CreateOr(Update|Patch)$/.test(name)) return createOrUpdate(call, run);
    if (name === 'WithBlockOwnerDeletion')
      return [heap.make({ fields: new Map([['BlockOwnerDeletion', values[0] ?? []]]) })];
    if (folder === 'source' && /^(Typed)?Kind$/.test(name)) watch(call, run, values[1]);
    return undefined;
  }
  if (receiver?.role?.as === 'builder' || (receiver?.type?.name === 'Builder' && isOwn(receiver.type.package))) {
    const isSource = thingsIn(values[0]).some(({ type }) => !type || isOwn(type.package));
    if (/^(For|Owns|Watches(Metadata)?)$/.test(name) && !(name === 'Watches' && isSource)) watch(call, run, values[0]);
    return undefined;
  }
  const isManager =
    receiver?.role?.as === 'manager' ||
    (isOwn(receiver?.type?.package) && /^(Manager|Cluster)$/.test(receiver?.type?.name ?? ''));
  const scheme = receiver?.role?.as === 'manager' ? receiver.role.scheme : undefined;
  if (name === 'GetScheme' && scheme && scheme !== 'shared') return [scheme];
  if (isManager && /^Get(Client|Cache)$/.test(name)) return made({ as: 'client', cache: 'cached', scheme });
  if (isManager && name === 'GetAPIReader') return made({ as: 'client', cache: 'direct', scheme });
  if (name === 'IndexField') watch(call, run, values[values.length - 3]);
  const client = clientIn(run, receiver);
  if (client) return onClient(call, run, client);
  if (isOwn(receiver?.type?.package) && SUBRESOURCE_TYPES.test(receiver?.type?.name ?? '')) {
    if (receiver?.type?.name === 'StatusWriter')
      return onClient(call, run, { as: 'client', cache: 'direct', subresource: 'status' });
    run.giveUp(call.callSite, 'the name of this subresource is not known');
  }
  // A value of unknown type that is used just as a client is.
  const isUnknown =
    receiver?.isOpaque && !receiver.type && !receiver.role && (name in WRITES || name === 'Get' || name === 'List');
  if (
    isUnknown &&
    thingsIn(values[name === 'Get' ? 2 : 1]).some((object) => apiTypesOf(run.interpreter, object).length > 0)
  )
    run.giveUp(call.callSite, `it is not known whether this ${name} is a client's`);
  return undefined;
};

/** `source.Kind{Type: …}`, as releases before 0.15 wrote a watch. */
export function watchSource(abstractObject: AbstractObject, run: Run): void {
  if (abstractObject.callSite && abstractObject.type?.name === 'Kind' && isOwn(abstractObject.type.package))
    watch({ name: 'Watch', values: [], callSite: abstractObject.callSite }, run, stored([abstractObject], 'Type'));
}
