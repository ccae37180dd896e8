import type { Deployer } from '../../../core/deployed.js';
import { isKind } from '../../../k8s/object.js';

export const argo: Deployer = {
  async installsOf(manifest, context) {
    if (isKind(manifest.object, 'argoproj.io', 'Application'))
      return [await (await import('./application.js')).installOfApplication(manifest, context)];
    if (isKind(manifest.object, 'argoproj.io', 'ApplicationSet'))
      return (await import('./application-set.js')).installsOfSet(manifest, context);
    return undefined;
  },
};
