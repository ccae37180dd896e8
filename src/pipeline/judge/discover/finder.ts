import type { Operands } from '../../../core/install.js';
import type { UnjudgedDraft } from '../../../core/unjudged.js';
import type { Project } from '../../../inputs/discovery/project.js';
import type { Settings } from '../../../simulate/settings.js';
import type { Judgement } from '../judgement.js';
import type { RunOptions } from '../../options/options.js';

/** What a project holds for one install. */
export interface Finds {
  /** Each replaces the setting so far. What the user has named is not to be replaced. */
  settings?: Partial<Settings>;
  /** These add to the operands so far. */
  operandsIn?: (namespace: string) => Operands;
  /** What was matched, in a few words each, for one line of the report: `the chart helm-charts/pot`. */
  used?: string[];
  unjudged?: UnjudgedDraft[];
}

/** Finds in a project one kind of thing that a flag would otherwise have to name. */
export interface Finder {
  /** The real paths of the files and folders that the operator applies itself, and that so are no installs. */
  operandPaths?(project: Project, options: RunOptions): Promise<string[]>;
  /** `judgement` is of the install with what earlier finders have added. Every run asks, so a miss must be cheap. */
  find(judgement: Judgement, project: Project, options: RunOptions): Promise<Finds | undefined>;
  /** What it found for no install. It is asked once, after the last of them. */
  leftOver?(project: Project, options: RunOptions): Promise<UnjudgedDraft[]>;
}
