import { uniqueBy } from '../../../core/collections.js';
import type { ApiType } from '../../../core/go.js';
import { groupIn, groupOfFolder, groupOfPackage, isVersioned } from '../api-types.js';
import { type AbstractObject, onlyString, stored, thingsIn, type Value } from '../values.js';
import type { Call, Handler, Run } from './record.js';
import { EVERYWHERE, isScopeFixed, namesEveryNamespace, writtenArguments } from './scope.js';
import { SENDS_NOTHING } from './typed-methods.js';

const INFORMERS = /\/(informers|dynamicinformer|metadatainformer)\b/;
const FOR_ONE_KIND = /^New(?:Typed)?(?:Filtered)?(\w+)Informer(?:WithOptions)?$/;
const HARMLESS_OPTION = /^\w+\.With(TweakListOptions|Transform|CustomResyncConfig)\(/;

/** The resources that a GroupVersionResource may name; none unless all are known. */
export function resourcesIn(value: Value = []): ApiType[] {
  const given = value.map((atom) => ({ group: groupIn([atom]), resource: onlyString(stored([atom], 'Resource')) }));
  const types = uniqueBy(given, ({ group, resource }) => `${group}/${resource}`);
  return types.every(({ group, resource }) => group !== undefined && resource !== undefined) ? types : [];
}

function inform({ callSite }: Call, run: Run, types: readonly ApiType[], isEverywhere: boolean): Value {
  if (types.length === 0) run.giveUp(callSite, 'the resource of this informer is not known');
  run.forEachOf(types, (type) =>
    run.requests.push({
      ...run.site(callSite),
      type,
      verbs: [['list', 'watch']],
      action: 'this informer',
      ...(isEverywhere && { isEverywhere }),
    }),
  );
  return [];
}

function construct(call: Call, run: Run, path: string): Value | undefined {
  const { name, values, callSite } = call;
  const isEverywhereBy = (index: number): boolean => namesEveryNamespace(run, callSite, index);
  if (name.includes('InformerFactory')) {
    const options = writtenArguments(callSite).slice(2);
    const isEverywhere = name.includes('Filtered')
      ? isEverywhereBy(2)
      : options.every((option) => HARMLESS_OPTION.test(option)) && isScopeFixed(run, callSite);
    const fields = new Map<string, Value>(isEverywhere ? [[EVERYWHERE, []]] : []);
    return [run.interpreter.heap.make({ type: { package: path, name: 'Factory' }, isOpaque: true, fields })];
  }
  const kind = FOR_ONE_KIND.exec(name)?.[1];
  if (!kind) return undefined;
  return isVersioned(path)
    ? inform(call, run, [{ group: groupOfPackage(path), kind }], isEverywhereBy(1))
    : inform(call, run, resourcesIn(values[1]), isEverywhereBy(2));
}

/** The factory from which a chain such as `Core().V1()` starts. */
function factoryOf(link: AbstractObject | undefined): AbstractObject | undefined {
  if (!link?.type) return link?.madeBy ? factoryOf(link.parent) : undefined;
  return INFORMERS.test(link.type.package) && !isVersioned(link.type.package) ? link : undefined;
}

/** Informers list and watch, whether a factory makes them or a constructor. */
export const handleInformers: Handler = (call, run) => {
  const { package: path = '', name, receiver, values, callSite } = call;
  if (INFORMERS.test(path)) return construct(call, run, path);
  if (path === 'k8s.io/client-go/tools/cache' && /^New(Filtered)?ListWatchFromClient$/.test(name)) {
    const role = thingsIn(values[0])[0]?.role;
    const resource = onlyString(values[1])?.toLowerCase();
    const types = resource ? [{ group: role?.as === 'rest' ? role.group : undefined, resource }] : [];
    return inform(call, run, types, namesEveryNamespace(run, callSite, 2));
  }
  if (receiver?.role?.as === 'group' && receiver.role.isInformer) {
    const type = { group: receiver.role.group, resource: name.toLowerCase() };
    return inform(call, run, [type], receiver.fields.has(EVERYWHERE));
  }
  const factory = factoryOf(receiver);
  if (!factory || SENDS_NOTHING.test(name)) return undefined;
  if (name === 'ForResource') return inform(call, run, resourcesIn(values[0]), factory.fields.has(EVERYWHERE));
  if (!/^V\d/.test(name)) return undefined;
  const group = groupOfFolder(`${factory.type!.package}/`, receiver?.madeBy?.toLowerCase() ?? '');
  const role = { as: 'group', group, isInformer: true } as const;
  return [run.interpreter.heap.make({ role, isOpaque: true, fields: new Map(factory.fields) })];
};
