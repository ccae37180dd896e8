import { basename } from 'node:path';
import type { Range } from 'vscode-languageserver';
import { addTo, ensure, memoize } from '../../core/collections.js';
import { heldByText } from '../../core/contents.js';
import type { Skipped } from '../../core/install.js';
import { contains } from '../../host/checked-tree.js';
import { KUSTOMIZATION_FILES } from '../../inputs/kustomize/names.js';
import { CONFIG_NAMES } from '../../pipeline/config/names.js';
import { unreadable } from '../../pipeline/results/findings.js';
import { SKIP_WORDS } from '../../report/summary.js';
import type { Findings, OpenFile } from '../messages.js';
import { YAML_OR_JSON } from '../open-files.js';
import { type Located, Locator, realPathOfName } from './diagnostics.js';
import type { HeldInstall, Run, Shown } from './held-install.js';
import { lineMap } from './lines.js';

const pathOfSkipped = memoize(({ path }: Skipped) => realPathOfName(path));

/** The findings of a check, at the lines that they have in the editor's buffers. */
export class View {
  readonly open: Map<string, OpenFile>;
  installs: HeldInstall[] = [];
  /** What belongs to no install. */
  located: Located[] = [];
  skipped: Skipped[] = [];
  /** Set if this is a quick check that had to leave something out. */
  isPartial = false;
  /** The files whose edits only a new check can judge in full. */
  readonly outdated = new Set<string>();
  readonly #texts: Run['texts'];
  readonly #lineMaps = memoize((_: OpenFile) => new Map<string, (line: number) => number>());
  readonly #ownRemarks = memoize((file: OpenFile) => this.#remarksOn(file));

  constructor(files: readonly OpenFile[], texts: Run['texts']) {
    this.open = new Map(files.map((file) => [file.path, file]));
    this.#texts = texts;
  }

  /** The text in which the lines of an install's findings are counted. */
  judgedText(path: string, drafts?: Shown['drafts']): string {
    return drafts?.get(path) ?? this.#texts.get(path) ?? '';
  }

  #moved(path: string, range: Range, drafts?: Shown['drafts']): Range {
    const file = this.open.get(path);
    if (!file) return range;
    const judged = this.judgedText(path, drafts);
    const line = ensure(this.#lineMaps(file), judged, () => lineMap(judged, file.text))(range.start.line);
    return { start: { ...range.start, line }, end: { ...range.end, line } };
  }

  current(located: readonly Located[], drafts?: Shown['drafts']): Located[] {
    return located.map(({ path, diagnostic, finding }) => {
      const related = diagnostic.related?.map((each) => ({
        ...each,
        range: this.#moved(each.path, each.range, drafts),
      }));
      return {
        path,
        finding,
        diagnostic: { ...diagnostic, range: this.#moved(path, diagnostic.range, drafts), related },
      };
    });
  }

  /** Why an open file with pods or rights in it has no findings of its own, if the check passed over it. */
  whyPassedOver({ path, text }: OpenFile): string | undefined {
    if (this.outdated.has(path) || !YAML_OR_JSON.test(path)) return undefined;
    if (this.installs.some(({ files, around }) => files.has(path) || around.has(path))) return undefined;
    const skipped = this.skipped.find((each) => contains(pathOfSkipped(each), path));
    if (!skipped || !/^\W*kind\W*:/m.test(text) || !heldByText(text)) return undefined;
    return `"sccout check ." passes over ${skipped.path} (${SKIP_WORDS[skipped.reason]})`;
  }

  #remarksOn(file: OpenFile): Located[] {
    const { path, text, slips, version } = file;
    const locator = new Locator(() => text);
    const isNamed = this.located.some((each) => each.path === path);
    const why = version !== undefined && !isNamed && this.whyPassedOver(file);
    if (why) return [locator.unjudged({ file: path }, why, 'to have it judged, list it under installs in sccout.yaml')];
    const isOurs =
      slips.length > 0 &&
      (this.installs.some(({ files }) => files.has(path)) ||
        [...CONFIG_NAMES, ...KUSTOMIZATION_FILES].includes(basename(path)) ||
        heldByText(text));
    const title = 'Not judged as it stands, so the findings are those of its last readable text';
    return isOurs ? slips.map((slip) => locator.finding(unreadable({ ...slip, title }, []))) : [];
  }

  findings(): Findings {
    const open = [...this.open.values()];
    const diagnostics: Findings['diagnostics'] = new Map();
    const all = [
      ...this.installs.flatMap(({ shown }) => this.current(shown.located, shown.drafts)),
      ...this.current(this.located),
      ...open.flatMap(this.#ownRemarks),
    ];
    for (const { path, diagnostic } of all) addTo(diagnostics, path, diagnostic);
    const settled: Findings['settled'] = new Map();
    const unread = new Set<string>();
    for (const { path, version } of open) {
      const own = this.installs.filter(({ files }) => files.has(path));
      const isWaiting =
        this.outdated.has(path) || own.some(({ work }) => work !== undefined) || (this.isPartial && own.length === 0);
      if (this.outdated.has(path) && own.length === 0) unread.add(path);
      if (version !== undefined && !isWaiting) settled.set(path, version);
    }
    return { diagnostics, settled, unread };
  }
}
