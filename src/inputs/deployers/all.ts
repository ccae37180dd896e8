import type { Deployer } from '../../core/deployed.js';
import { argo } from './argo/deployer.js';
import { flux } from './flux/deployer.js';

export const DEPLOYERS: readonly Deployer[] = [argo, flux];
