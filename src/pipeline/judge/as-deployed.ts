import type { Install } from '../../core/install.js';
import type { Settings } from '../../simulate/settings.js';

/** What a deployer says of its install goes before the options of the run. */
export function asDeployed({ deployed, installer, followed }: Install, settings: Settings): Settings {
  if (!deployed && !followed) return settings;
  return {
    ...settings,
    namespace: deployed?.namespace ?? settings.namespace,
    installer: installer ?? settings.installer,
    followed: new Map([...(settings.followed ?? []), ...(followed ?? [])]),
  };
}
