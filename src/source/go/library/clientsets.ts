import type { ApiType, Request } from '../../../core/go.js';
import { groupOfFolder, groupOfPackage, isVersioned } from '../api-types.js';
import { type AbstractObject, ITEMS, onlyString, type Role, stored, thingsIn, type Value } from '../values.js';
import { resourcesIn } from './informers.js';
import { at, type Call, type Handler, type Run } from './record.js';
import { EVERYWHERE, isScopeFixed, namesEveryNamespace } from './scope.js';
import { type Method, methodNamed, SENDS_NOTHING } from './typed-methods.js';
import { contentOf, isApplyPatch } from './writes.js';

const GROUP_METHOD = /^([A-Z]\w*?)V\d+((alpha|beta)\d+)?$/;
const UNTYPED = /^k8s\.io\/client-go\/(dynamic|metadata)$/;

/** OpenShift's groups that its own API servers hold, and that take protobuf. SCCs are a custom resource. */
const AGGREGATED = /^(apps|authorization|build|image|oauth|project|route|template|user)\.openshift\.io$/;

const isGenerated = (path = ''): boolean =>
  /\/(clientset|typed|client\/versioned)\b|^k8s\.io\/client-go\/kubernetes/.test(path);

/** Whether it is a client of another module for a whole API, or for any. */
export const isClientset = ({ type, role }: AbstractObject): boolean =>
  !role &&
  type !== undefined &&
  (isGenerated(type.package) || UNTYPED.test(type.package) || type.package === 'k8s.io/client-go/scale') &&
  /(Interface|Clientset|Client|Getter)$/.test(type.name);

/** The package that a clientset came from. */
function originOf(abstractObject: AbstractObject | undefined): string {
  return abstractObject ? (abstractObject.type?.package ?? originOf(abstractObject.parent)) : '';
}

function roleOf(abstractObject: AbstractObject): Role | undefined {
  if (
    abstractObject.role ||
    !abstractObject.type ||
    !isGenerated(abstractObject.type.package) ||
    !isVersioned(abstractObject.type.package)
  )
    return abstractObject.role;
  const group = groupOfPackage(abstractObject.type.package);
  const { name } = abstractObject.type;
  if (/V\d\w*(Interface|Client)$|Getter$/.test(name)) return { as: 'group', group };
  return name.endsWith('Interface') && name !== 'Interface'
    ? { as: 'resource', types: [{ group, kind: name.slice(0, -'Interface'.length) }] }
    : undefined;
}

/** The subresource that a call names after its other arguments: empty if there is none, and unset if it is not known. */
function subresourceOf({ arity, subresource = '' }: Method, values: readonly Value[]): string | undefined {
  if (arity === undefined) return subresource;
  const last = onlyString(values.at(-1));
  if (values.length > arity) return last;
  // Early releases took no context, and a patch no options.
  return values.length > Math.max(2, arity - 2) && /^[a-z]+$/.test(last ?? '') ? last : '';
}

function resourceClient(run: Run, types: ApiType[], isEverywhere = false): Value {
  const fields = new Map<string, Value>(isEverywhere ? [[EVERYWHERE, []]] : []);
  return [run.interpreter.heap.make({ role: { as: 'resource', types }, isOpaque: true, fields })];
}

function onResource({ name, values, callSite, receiver }: Call, run: Run, types: ApiType[]): Value {
  if (name === 'Namespace') return resourceClient(run, types, namesEveryNamespace(run, callSite, 0));
  const method = methodNamed(name);
  const subresource = method && subresourceOf(method, values);
  if (!method || subresource === undefined) {
    if (method) run.giveUp(callSite, 'the name of this subresource is not known');
    else if (!SENDS_NOTHING.test(name)) run.giveUp(callSite, `what a client's ${name} asks for is not known`);
    return [];
  }
  const { verb } = method;
  // The object follows a context, except in early releases, and a dynamic client's Apply takes a name first.
  const index = name === 'Apply' && values.length > 3 ? 2 : Math.min(1, values.length - 1);
  const objects = subresource || !/^(Create|Update|Apply)$/.test(name) ? [] : thingsIn(values[index]);
  const isApply = name === 'Apply' || (name === 'Patch' && isApplyPatch(values[2]));
  const isEverywhere = /^(List|Watch)$/.test(name) && receiver?.fields.has(EVERYWHERE);
  run.forEachOf(method.type ? [method.type] : types, (type) => {
    const request: Request = {
      ...run.site(callSite),
      type,
      subresource: subresource || undefined,
      verbs: [[verb]],
      action: `this ${name}`,
      ...(isApply && !subresource && { isApply, mayCreate: true }),
      ...(isEverywhere && { isEverywhere }),
    };
    for (const object of objects) run.requests.push({ ...request, ...contentOf(run, type, object) });
    if (objects.length === 0) run.requests.push(request);
  });
  const { heap } = run.interpreter;
  const result = heap.make({ isOpaque: true, wasRead: true, apiType: types.length === 1 ? types[0] : undefined });
  if (verb !== 'list') return [result];
  const items = heap.make({ isOpaque: true, fields: new Map([[ITEMS, [result]]]) });
  return [heap.make({ isOpaque: true, wasRead: true, fields: new Map([['Items', [items]]]) })];
}

function noteProtobuf({ package: path = '', values, callSite }: Call, run: Run): void {
  const asks = thingsIn(values[0]).find((config) =>
    stored([config], 'ContentType').some((atom) =>
      /protobuf/i.test(atom.is === 'constant' ? String(atom.value) : atom.is === 'foreign' ? atom.name : ''),
    ),
  );
  const configured = asks?.setAt?.get('ContentType');
  if (!configured || path.startsWith('k8s.io/')) return;
  const folder = isVersioned(path) ? path.split('/').at(-2)! : path.split('/clientset')[0]!.split('/').at(-1)!;
  const group = groupOfFolder(path, folder);
  if (group && AGGREGATED.test(group)) return;
  const target = group === 'security.openshift.io' ? 'SecurityContextConstraints' : (group ?? path);
  run.protobufClients.push({ ...run.site(callSite), target, configuredAt: at(configured) });
}

export const handleClientsets: Handler = (call, run) => {
  const { heap } = run.interpreter;
  const { name, receiver, values, callSite } = call;
  const made = (role: Role): Value => [heap.make({ role, isOpaque: true })];
  if ((isGenerated(call.package) || UNTYPED.test(call.package ?? '')) && name.startsWith('New')) {
    const path = call.package!;
    if (name.startsWith('NewForConfig')) noteProtobuf(call, run);
    if (isVersioned(path) && path.includes('/typed/')) return made({ as: 'group', group: groupOfPackage(path) });
    return [heap.make({ type: { package: path, name: 'Interface' }, isOpaque: true })];
  }
  // Clients that are generated into the source rest on this one, which is told its resource.
  const plural = call.package === 'k8s.io/client-go/gentype' ? onlyString(values[0]) : undefined;
  if (plural) return resourceClient(run, [{ resource: plural }]);
  if (!receiver) return undefined;
  const role = roleOf(receiver) ?? heap.embeddedIn(receiver).find((each) => each.role?.as === 'resource')?.role;
  if (role?.as === 'resource') return onResource(call, run, role.types);
  if (role?.as === 'group') {
    if (name === 'RESTClient') return made({ as: 'rest', group: role.group, parts: {} });
    const type = { group: role.group, resource: name.toLowerCase() };
    return resourceClient(run, [type], namesEveryNamespace(run, callSite, 0));
  }
  const origin = originOf(receiver);
  const folder = values.length === 0 ? GROUP_METHOD.exec(name)?.[1]?.toLowerCase() : undefined;
  if (folder)
    return made({
      as: 'group',
      group: groupOfFolder(isGenerated(origin) ? `${origin}/` : folder === 'core' ? 'k8s.io/api/' : '', folder),
    });
  if (name === 'RESTClient' && (isGenerated(origin) || origin.endsWith('/discovery')))
    return made({ as: 'rest', parts: {} });
  if (name === 'Resource' && UNTYPED.test(origin)) {
    const types = resourcesIn(values[0]);
    if (types.length > 0) return resourceClient(run, types, isScopeFixed(run, callSite));
    run.giveUp(callSite, 'the resource of this dynamic client is not known');
    return [];
  }
  if (isClientset(receiver) && !name.startsWith('Discovery') && !SENDS_NOTHING.test(name))
    run.giveUp(callSite, `what a client's ${name} asks for is not known`);
  return undefined;
};
