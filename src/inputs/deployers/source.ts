import type { ChartSource } from '../../core/deployed.js';
import type { RenderOptions } from '../../core/input.js';
import type { InputError, Install } from '../../core/install.js';
import { contains } from '../../host/checked-tree.js';
import { selfAndAncestors, statsOf } from '../../host/paths.js';
import type { Chart } from '../helm/chart.js';
import type { RenderResult } from '../parsing/rendered.js';
import type { Why } from '../parsing/unjudged.js';
import { merged } from './merged.js';
import type { Repository } from './repository.js';

/** What one source of a deployer is loaded with. */
export interface SourceOptions extends RenderOptions {
  repository: Repository;
  /** The file that holds the deployer. */
  deployer: string;
  mayPull: boolean;
  isExcluded: (path: string, isFolder: boolean) => boolean;
  /** Gets the real path of each file, chart and kustomization that the source stands for. */
  take: (path: string) => void;
}

export interface LoadedSource {
  install: Install;
  /** For a chart, what `fix` works its values out with. */
  helm?: { source: ChartSource; chart: Chart; openEditor: NonNullable<Install['openEditor']> };
}

/** A source as an install of its own, what is wrong with it, or why it was not followed. */
export type SourceResult = LoadedSource | { problems: InputError[] } | Why;

const OUTSIDE: Why = {
  reason: 'its source leads out of the repository, or into .git',
  help: 'keep a copy in the repository',
};

/** Why a path of the repository cannot be read, if it cannot. */
export function whyUnread(path: string, { repository, isExcluded }: SourceOptions): Why | undefined {
  if (!repository.holds(path)) return OUTSIDE;
  const stats = statsOf(path);
  if (!stats)
    return {
      reason: `${repository.nameOf(path)} is not in this checkout`,
      help: 'correct the path, or check out the revision that it names',
    };
  const way = selfAndAncestors(path).filter((each) => each !== repository.root && contains(repository.root, each));
  return way.some((each) => isExcluded(each, each !== path || stats.isDirectory()))
    ? { reason: 'its source is excluded', help: 'exclude the deployer too, or neither' }
    : undefined;
}

/** The installs and problems of a loader as one result. */
export function resultOf(results: readonly RenderResult[], program: string): SourceResult {
  if (results.some((each) => 'unrendered' in each))
    return {
      problems: results.flatMap((each) =>
        'unrendered' in each
          ? {
              file: each.unrendered,
              title: `${each.unrendered} cannot be rendered`,
              message: `${program} is not on PATH`,
              help: 'install it',
            }
          : [],
      ),
    };
  const installs = results.flatMap((each) => ('install' in each ? each.install : []));
  const problems = results.flatMap((each) => ('problem' in each ? each.problem : []));
  return installs.length > 0 ? { install: { ...merged(installs), problems } } : { problems };
}
