import { resolve } from 'node:path';
import type { Drafts, EditFailure, FileChange } from '../core/editor.js';
import { hasNoLinks, landsIn, treeOf } from './checked-tree.js';
import { readText } from './file-text.js';
import { host, withHost } from './host.js';
import { overlayHost } from './overlay.js';
import { realPathOfNew, statsOf, STDIN_NAME } from './paths.js';
import { whyNotSavable } from './save.js';

/** One file may be reached by several names, through links. */
const identityOf = (file: string): string => realPathOfNew(resolve(file));

type WhyOffLimits = (file: string) => string | undefined;

/** For files that nobody named, which a link must not lead out of the repository. */
export const whyLinked: WhyOffLimits = (file) =>
  hasNoLinks(file) || landsIn(file, [treeOf('.')]) ? undefined : `${file} is behind a link`;

export class DraftFiles implements Drafts {
  #changes: ReadonlyMap<string, FileChange>;

  readonly #whyOffLimits: WhyOffLimits | undefined;

  constructor(changes: readonly FileChange[] = [], whyOffLimits?: WhyOffLimits) {
    this.#whyOffLimits = whyOffLimits;
    this.#changes = new Map(changes.map((change) => [identityOf(change.file), change]));
  }

  get changes(): FileChange[] {
    return [...this.#changes.values()].filter(({ before, after }) => before !== after);
  }

  changeOf(file: string): FileChange | undefined {
    return this.#changes.size > 0 ? this.#changes.get(identityOf(file)) : undefined;
  }

  textOf(file: string): string | undefined {
    return this.changeOf(file)?.after;
  }

  has(file: string): boolean {
    return this.changeOf(file) !== undefined || host().exists(file);
  }

  async read(file: string): Promise<string | EditFailure> {
    const drafted = this.textOf(file);
    if (drafted !== undefined) return drafted;
    if (file === STDIN_NAME || !statsOf(file)?.isFile()) return { editFailure: `${file} is not a file` };
    const offLimits = this.#whyOffLimits?.(file);
    if (offLimits) return { editFailure: offLimits };
    const text = await readText(file, file);
    if (typeof text !== 'string') return { editFailure: `${file}: ${text.message}` };
    const unsavable = text.includes('\uFFFD') && whyNotSavable(host().read(file));
    return unsavable ? { editFailure: `${file}: ${unsavable}` } : text;
  }

  with(file: string, before: string | undefined, after: string): DraftFiles {
    const next = new DraftFiles([], this.#whyOffLimits);
    next.#changes = new Map(this.#changes).set(identityOf(file), {
      ...(this.changeOf(file) ?? { file, before }),
      after,
    });
    return next;
  }
}

/** Runs a job that reads the drafts wherever it reads their files. */
export function withDrafts<T>({ changes }: Drafts, job: () => T): T {
  const texts = changes.map(({ file, after }) => [file, after] as const);
  return texts.length > 0 ? withHost(overlayHost(host(), texts), job) : job();
}
