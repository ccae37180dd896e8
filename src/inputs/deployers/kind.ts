import { join } from 'node:path';
import type { FoundFile } from '../../core/input.js';
import { readText } from '../../host/file-text.js';
import type { InputKind, LoadRun } from '../discovery/kind.js';
import { filesAt } from '../discovery/passed-over.js';
import type { Follower } from './follow.js';
import { isDeployer, mentionsDeployer } from '../parsing/deployers.js';

/** A chart of Applications may install the charts beside it, so it has to be known before those are rendered. */
async function chartsOfDeployers({ walked: { inputs } }: LoadRun): Promise<FoundFile[]> {
  const charts: FoundFile[] = [];
  for (const chart of inputs.length > 1 ? inputs.filter(({ kind }) => kind.ownedFolder) : []) {
    for (const { name, path } of filesAt([], `${chart.name}/templates`, () => false, join(chart.path, 'templates'))) {
      const text = await readText(name, path);
      if (typeof text !== 'string' || !mentionsDeployer(text)) continue;
      charts.push(chart);
      break;
    }
  }
  return charts;
}

/** What Argo CD and Flux install. It is loaded first, so that no other kind judges it again with default values. */
export const deployersKind: InputKind = {
  async *around(others, run) {
    const { render, walked } = run;
    if (!render) {
      yield* others;
      return;
    }
    const start = async (): Promise<Follower> => new (await import('./follow.js')).Follower(run, render);
    let follower: Follower | undefined;
    const charts = await chartsOfDeployers(run);
    if (charts.length > 0 || walked.folders.some(({ files }) => files.some((file) => file.mentionsDeployer))) {
      follower = await start();
      yield* follower.fromEntryPoints(charts);
    }
    for await (const loaded of others) {
      if ('install' in loaded && loaded.install.manifests.some(({ object }) => isDeployer(object)))
        yield* (follower ??= await start()).fromInstall(loaded.install);
      else yield loaded;
    }
  },
};
