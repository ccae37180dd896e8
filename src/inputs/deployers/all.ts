import type { Deployer } from '../../core/deployed.js';

export const DEPLOYERS: readonly Deployer[] = [];
