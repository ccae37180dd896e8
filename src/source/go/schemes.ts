import { uniqueBy } from '../../core/collections.js';
import type { UnregisteredType } from '../../core/go.js';
import { isVersioned } from './api-types.js';
import type { Run } from './library/record.js';
import type { Package } from './packages.js';
import { schemeIn, stored, thingsIn } from './values.js';

const BUILT_IN = 'k8s.io/api/';
const CLIENT_GO = 'k8s.io/client-go/';

const moduleOf = (path: string): string =>
  path
    .split('/')
    .slice(0, path.includes('k8s.io/') ? 2 : 3)
    .join('/');

/** Whether registering one package may register another's types. */
function mayCover(registered: string, used: string, isLocal: boolean): boolean {
  if (registered === used) return true;
  if (registered.startsWith(CLIENT_GO)) return used.startsWith(BUILT_IN);
  if (isLocal || isVersioned(registered)) return false;
  // Kubernetes keeps its internal types in the package above the versions.
  if (registered.startsWith('k8s.io/'))
    return /\/(scheme|install)$/.test(registered) && moduleOf(registered) === moduleOf(used);
  return !registered.startsWith('github.com/openshift/') || used.startsWith('github.com/openshift/');
}

/** Whether any file registers a package, maybe in code that was not followed. */
function isRegisteredUnseen(linked: readonly Package[], path: string): boolean {
  return linked.some(({ units }) =>
    units.some(({ imports, text }) =>
      [...imports].some(
        ([name, imported]) =>
          imported === path &&
          new RegExp(`\\b${name.replace(/\W/g, '')}\\.(AddToScheme|Install|SchemeBuilder)\\b`).test(text),
      ),
    ),
  );
}

/** The types that are used before anything has registered them. */
export function unregisteredTypes(run: Run, linked: readonly Package[]): UnregisteredType[] {
  const { packages } = run.interpreter.heap;
  const hasOwnScheme = thingsIn(stored(run.managers.flat(), 'Scheme')).some(({ role }) => role?.as === 'scheme');
  // A scheme that unread code has made may hold any type.
  const hasUnreadScheme = stored(run.managers.flat(), 'Scheme').some((atom) => !schemeIn([atom]));
  const uses = uniqueBy(
    run.typeUses,
    ({ type, isRunning, scheme }) =>
      `${type.package}.${type.kind} ${isRunning} ${scheme === 'shared' ? scheme : scheme?.id}`,
  );
  const unregistered = uses.flatMap(({ isRunning, scheme, ...use }) => {
    const path = use.type.package ?? '';
    if (hasUnreadScheme && !scheme) return [];
    if (path.startsWith(BUILT_IN) && (!hasOwnScheme || scheme === 'shared')) return [];
    const covering = run.registrations.filter((each) =>
      mayCover(each.package, path, packages.get(each.package) !== undefined),
    );
    const timely = covering.filter((each) => isRunning || !each.isRunning);
    if (timely.some((each) => !scheme || !each.scheme || each.scheme === scheme)) return [];
    if (timely.length > 0) return { ...use, onlyIf: 'the scheme that it is added to is not this one' };
    return covering.length === 0 && isRegisteredUnseen(linked, path) ? [] : { ...use, laterAt: covering[0]?.at };
  });
  return uniqueBy(unregistered, ({ type }) => `${type.package}.${type.kind}`);
}
