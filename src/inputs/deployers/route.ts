import type { DeployedInstall } from '../../core/deployed.js';
import type { Install } from '../../core/install.js';
import type { Manifest } from '../../core/manifest.js';
import { allManifestsOf } from './merged.js';
import type { Outcome } from './install.js';
import type { Repository } from './repository.js';

/** One install that a deployer's object asks for. */
export interface Asked {
  /** For a generated Application, its set. */
  manifest: Manifest;
  /** What is applied along with that object. */
  beside: readonly Manifest[];
  deployed: DeployedInstall;
}

/** The way that led to a deployed install, so that it can be taken again with other values or changed files. */
export interface Route extends Asked {
  /** The install that holds the deployer, or else the file, kustomization or chart at which following started. */
  holder: Route | string;
  repository: Repository;
  allowNetwork: boolean;
  /** Those of the whole run. */
  all: readonly Route[];
  /** Unless the run covers the repository, deployers that it has not seen may read the same files. */
  isWholeRepository: boolean;
  plan(manifest: Manifest, beside: readonly Manifest[]): Promise<DeployedInstall[] | undefined>;
  load(deployed: DeployedInstall): Promise<Outcome>;
}

/** The source that rendered a document. */
export const partWith = ({ parts = [] }: Outcome, document: Manifest['origin']['document']): number =>
  parts.findIndex(({ install }) => allManifestsOf(install).some(({ origin }) => origin.document === document));

/** An install with charts, whose findings point into the deployer's values, and whose fixes are written there. */
export function withDeployersValues(outcome: Outcome, route: Route): Install | undefined {
  const { install, parts } = outcome;
  if (!install || !parts?.some(({ helm }) => helm)) return install;
  const whole: Install = {
    ...install,
    savedFixes: undefined,
    trace: async (places) => (await import('./fix/trace.js')).traceDeployed(outcome, route, route, places),
    openEditor: async (session) => (await import('./fix/editor.js')).deployedEditor(whole, outcome, route, session),
  };
  return whole;
}
