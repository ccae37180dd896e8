import type { Deployer } from '../../core/deployed.js';
import { flux } from './flux/deployer.js';

export const DEPLOYERS: readonly Deployer[] = [flux];
