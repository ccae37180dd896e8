import type { Install } from '../../core/install.js';
import type { Manifest } from '../../core/manifest.js';
import { accountUser, isBinding } from '../../k8s/rbac.js';
import { withFields } from './derived.js';

/** Has the account that a deployer impersonates install. One that nothing here binds has its rights from elsewhere. */
export function withInstaller(install: Install, cluster: readonly Manifest[]): Install {
  const account = install.deployed?.impersonates;
  if (!account) return install;
  const isBound = cluster.some(
    (each) =>
      !install.manifests.some(({ origin }) => origin === each.origin) &&
      isBinding(each.object) &&
      Array.isArray(each.object.subjects) &&
      each.object.subjects.some(
        (subject) =>
          subject?.name === account.name && (subject.namespace ?? each.object.metadata.namespace) === account.namespace,
      ),
  );
  if (isBound) return withFields(install, { installer: accountUser(account.namespace, account.name) });
  const assumption = `The account ${account.namespace}/${account.name} installs, and is taken to have the rights for it, since nothing here binds it.`;
  return { ...install, assumptions: [...(install.assumptions ?? []), assumption] };
}
