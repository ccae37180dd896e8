import type { Install, ReadProblem, Skipped } from '../model/install.js';

/** What could not be read, or was passed over. */
export type Remark = { problem: ReadProblem } | { skipped: Skipped };

export type Loaded = { install: Install } | Remark;

/** A chart or kustomization that could not be rendered for want of the program. */
export interface Unrendered {
  unrendered: string;
}
