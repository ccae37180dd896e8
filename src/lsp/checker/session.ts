import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Remark } from '../../core/input.js';
import { contains } from '../../host/checked-tree.js';
import { host, withHost } from '../../host/host.js';
import { overlapping } from '../../host/parallel.js';
import { adoptRenders, keptRenders } from '../../host/renders.js';
import { configure } from '../../pipeline/config/configuration.js';
import { CONFIG_NAMES } from '../../pipeline/config/names.js';
import { judgeAmongNeighbours } from '../../pipeline/judge/among-neighbours.js';
import { configuredForImages, type Judged, type JudgedInstall } from '../../pipeline/judge/judged-installs.js';
import { policyOf } from '../../pipeline/results/policy.js';
import { mayRenderAgain, ReportBuilder } from '../../pipeline/results/report-builder.js';
import type { FromChecker, OpenFile, Start } from '../messages.js';
import { savedText, YAML_OR_JSON } from '../open-files.js';
import { CheckHost } from './check-host.js';
import { Locator } from './diagnostics.js';
import { HeldInstall, type Run, type Shown } from './held-install.js';
import { View } from './view.js';

/** Beyond this much YAML, only the installs of open files are kept. */
const MOST_KEPT_CHARACTERS = 20_000_000;
const BEFORE_RENDER_MS = 200;

const weightOf = ({ install }: JudgedInstall): number =>
  [...new Set(install.manifests.map(({ origin }) => origin.document))].reduce((sum, { text }) => sum + text.length, 0);

/** One check of the working directory, and the edits since. */
export class Session {
  readonly view: View;
  run!: Run;
  readonly #start: Start;
  readonly #host: CheckHost;
  readonly #send: (message: FromChecker) => void;
  readonly #texts: Run['texts'];
  /** The texts to judge that differ from those that the check read. */
  #drafts: Shown['drafts'] = new Map();
  /** The edits that came during the check. Unset once that is over. */
  #early: OpenFile[] | undefined = [];
  #isAnswering = false;

  constructor(start: Start, send: (message: FromChecker) => void) {
    [this.#start, this.#send, this.#host] = [start, send, new CheckHost(start)];
    this.#texts = new Map(start.files.map(({ path, judged }) => [path, judged]));
    this.view = new View(start.files, this.#texts);
  }

  within<T>(job: () => T): T {
    return withHost(this.#host.host, job);
  }

  async check(): Promise<void> {
    adoptRenders(this.#start.renders);
    await this.within(() => this.#judgeAll()).catch((error: unknown) => {
      // It may have failed for what it left out, and the full check follows.
      if (!this.#host.isPartial) throw error;
    });
    const { isPartial, read } = this.#host;
    this.view.isPartial = isPartial;
    const early = this.#early!;
    this.#early = undefined;
    for (const file of early) this.edited(file);
    // The check before still answers, and must not be replaced by older findings.
    await Promise.all(this.view.installs.flatMap(({ work }) => work ?? []));
    this.#isAnswering = true;
    const checked = { isPartial, read: new Set(read.keys()), renders: keptRenders() };
    this.#send({ checked, findings: this.view.findings() });
  }

  async #judgeAll(): Promise<void> {
    const given = { paths: [this.#start.path] };
    const config = CONFIG_NAMES.find((name) => host().exists(name));
    const options = await configuredForImages(
      config ? (await configure(config, given, { isFound: true })).options : given,
    );
    this.run = { options, policy: await policyOf(options), texts: this.#texts };
    const [remarks, installs]: [Remark[], HeldInstall[]] = [[], []];
    let room = MOST_KEPT_CHARACTERS;
    const hold = async (judged: Judged): Promise<HeldInstall | Remark> => {
      if (!('judgement' in judged)) return judged;
      const held = new HeldInstall(judged, this.run);
      room -= weightOf(judged);
      if (room < 0 && ![...this.#texts.keys()].some((path) => held.files.has(path))) held.kept = undefined;
      await held.show(judged);
      return held;
    };
    for await (const each of overlapping(judgeAmongNeighbours(options), hold, mayRenderAgain)) {
      if (each instanceof HeldInstall) installs.push(each);
      else remarks.push(each);
    }
    // What was left out is no fault of the input, and it may hold the grants that another install is judged with.
    const { isPartial } = this.#host;
    const builder = new ReportBuilder(options);
    for (const remark of remarks) if (!isPartial || ('problem' in remark && remark.problem.line)) builder.add(remark);
    this.view.installs = installs.filter(({ isAmongOthers }) => !(isPartial && isAmongOthers));
    const report = builder.finish(this.run.policy);
    this.view.located = new Locator((path) => this.#texts.get(path)).report(report);
    this.view.skipped = report.skipped;
  }

  edited(file: OpenFile): void {
    if (this.#early) return void this.#early.push(file);
    const { path, judged } = file;
    const { view } = this;
    const own = view.installs.filter(({ files }) => files.has(path));
    const isRead = this.#host.read.has(path);
    const isNew = !this.#texts.has(path);
    const last = isNew ? (isRead ? this.#host.textAsRead(path) : savedText(path)) : view.open.get(path)?.judged;
    view.open.set(path, file);
    if (isNew) this.#texts.set(path, last ?? judged);
    const drafts = new Map(this.#drafts).set(path, judged);
    if (judged === this.#texts.get(path)) drafts.delete(path);
    this.#drafts = drafts;

    const isFollowed =
      last !== undefined &&
      own.length > 0 &&
      own.every(({ canFollow }) => canFollow) &&
      !view.outdated.has(path) &&
      !view.located.some((each) => each.path === path) &&
      !view.installs.some(({ around }) => around.has(path));
    const isInput = isRead || (last === undefined && YAML_OR_JSON.test(path) && contains('.', path));
    if (own.some(({ kept }) => !kept) || (judged !== last && isInput && !isFollowed)) this.#outdate(path);
    for (const held of own) if (held.canFollow && held.differsFrom(drafts)) held.work ??= this.#follow(held, path);
    if (own.every(({ work, isRendered }) => !work || isRendered)) this.#publish();
  }

  #outdate(path: string): void {
    this.view.outdated.add(path);
    this.#send({ isOutdated: true });
  }

  /** Judges an install until it has caught up. The edits that come meanwhile are judged together. */
  async #follow(held: HeldInstall, path: string): Promise<void> {
    try {
      do {
        await (held.isRendered ? sleep(BEFORE_RENDER_MS) : nextTurn());
        if (!(await this.within(() => held.judgeWith(this.#drafts)))) this.#send({ isOutdated: true });
        if (held.differsFrom(this.#drafts)) this.#publish();
      } while (held.differsFrom(this.#drafts));
    } catch {
      // A whole check says what is wrong with it.
      this.#outdate(path);
    }
    held.work = undefined;
    this.#publish();
  }

  #publish(): void {
    if (this.#isAnswering) this.#send({ findings: this.view.findings() });
  }
}
