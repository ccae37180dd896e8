// Loads what a deployer asks for, under the options of the run, and notes the way to it for `fix`.
import { resolve } from 'node:path';
import type { DeployedInstall } from '../../core/deployed.js';
import type { RenderOptions } from '../../core/input.js';
import { fileOfManifest } from '../../core/manifest.js';
import { contains } from '../../host/checked-tree.js';
import { nameOfPath, realPathOf } from '../../host/paths.js';
import type { LoadRun } from '../discovery/kind.js';
import { excludeTest } from '../discovery/skip-rules.js';
import type { Pulled } from './chart.js';
import { inNamespace } from './entry-points.js';
import { loadDeployed, type Outcome } from './install.js';
import type { Pending, Plan } from './plan.js';
import type { Route } from './route.js';

export class Loader {
  readonly #run: LoadRun;
  readonly #render: RenderOptions;
  readonly #pulled: Pulled = new Map();
  readonly #routes: Route[] = [];

  constructor(run: LoadRun, render: RenderOptions) {
    this.#run = run;
    this.#render = render;
  }

  load(deployed: DeployedInstall, { repository }: Pending): Promise<Outcome> {
    const { exclude = [], paths, taken, forRights, pull } = this.#run;
    const isExcluded = excludeTest(exclude);
    return loadDeployed(
      deployed,
      {
        ...this.#render,
        forRights,
        namespace: deployed.namespace ?? this.#render.namespace,
        repository,
        deployer: fileOfManifest(deployed.deployer),
        mayPull: this.#render.allowNetwork || pull === true,
        isExcluded: (path, isFolder) =>
          paths.some((root) => isExcluded(repository.nameOf(path), nameOfPath(root), isFolder)),
        take: (path) => taken.add(path),
      },
      this.#pulled,
    );
  }

  routeTo(deployed: DeployedInstall, pending: Pending, planOf: (pending: Pending) => Promise<Plan>): Route {
    const { holder, beside, repository, namespace } = pending;
    const route: Route = {
      deployed,
      manifest: inNamespace(pending.manifest, namespace),
      beside,
      holder,
      repository,
      allowNetwork: this.#render.allowNetwork,
      all: this.#routes,
      isWholeRepository: this.#run.paths.some((path) => contains(realPathOf(resolve(path)), repository.root)),
      plan: async (manifest, around) => (await planOf({ ...pending, manifest, beside: around })).installs,
      load: (asked) => this.load(asked, pending),
    };
    this.#routes.push(route);
    return route;
  }
}
