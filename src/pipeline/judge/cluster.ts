import { resolve } from 'node:path';
import { UsageError } from '../../core/usage-error.js';
import { literalGlob, statsOf } from '../../host/paths.js';
import { WORKLOAD_KINDS } from '../../k8s/workload.js';
import { releasesInWords } from '../../releases/names.js';
import { gapSentences } from '../../simulate/cluster/caveats.js';
import { KnownCluster } from '../../simulate/cluster/known-cluster.js';
import { type RunOptions, settingsOf } from '../options/options.js';

function sentencesOn({ saved, own }: KnownCluster, releases: readonly string[], withPods: boolean): string[] {
  const others = releases.filter((release) => release !== own.name);
  const missing = saved.missing.filter(({ kind }) => withPods || !WORKLOAD_KINDS.some((each) => each.kind === kind));
  return [
    `The cluster is the ${saved.type} ${saved.name}${saved.takenAt ? `, taken ${saved.takenAt}` : ''}.`,
    own.doubt,
    others.length > 0 &&
      `The cluster is at ${own.name}. For ${releasesInWords(others)}, its objects were judged by that release's rules, with the defaults that an upgrade adds.`,
    ...gapSentences({ ...saved, missing }),
    ...saved.assumptions,
  ].filter((sentence) => typeof sentence === 'string');
}

/** Reads `options.cluster`, whose version becomes the release unless one is named. */
export async function loadCluster(path: string, options: RunOptions, withPods: boolean): Promise<RunOptions> {
  if (typeof path !== 'string' || path === '') throw new UsageError('cluster must be the path of a file or folder');
  const asked = options.release === undefined ? undefined : settingsOf({ release: options.release }).releases;
  const saved = statsOf(path)?.isDirectory()
    ? await (await import('../../inputs/cluster/must-gather.js')).readMustGather(path, withPods)
    : await (await import('../../inputs/cluster/snapshot.js')).readSnapshot(path);
  const known = new KnownCluster(saved, asked?.[0]);
  const release = asked ?? [known.own.name];
  return {
    ...options,
    release,
    // It may lie in the folder that is checked, and is no part of the input.
    exclude: [...(options.exclude ?? []), literalGlob(resolve(path))],
    loadedCluster: { known, assumptions: sentencesOn(known, release, withPods) },
  };
}
