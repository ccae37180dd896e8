import { join, relative, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { contains } from '../host/checked-tree.js';
import { CheckerProcess } from './checker-process.js';
import type { Answers, Checked, Findings, FromChecker, OpenFile, Question } from './messages.js';

/** A save comes with an event of the watcher, and a checkout with many. */
const AFTER_SAVE_MS = 50;
const AFTER_EDIT_MS = 400;
const FOR_NEW_FILE_MS = 5000;
/** The names of what a check may come upon. Those without an extension are folders, Dockerfiles and the like. */
const MAY_BE_INPUT = /(?:\.(?:ya?ml|json|go|mod|tpl|tgz|j2|gitignore|helmignore)|[/\\][^./\\]+)$/i;

export interface WorkspaceEvents {
  openFiles(): OpenFile[];
  onFindings(): void;
  onFailure(message: string): void;
  /** Gives the function to call at the end. */
  onCheck(): () => void;
}

/** What `sccout check PATH` says in a folder. The last check goes on answering until the next has finished. */
export class Workspace {
  readonly root: string;
  readonly #path: string;
  readonly #events: WorkspaceEvents;
  findings: Findings | undefined;
  /** Why the last check came to nothing. */
  failure: string | undefined;
  #checked: Checked | undefined;
  #current: CheckerProcess | undefined;
  #next: { checker: CheckerProcess; onEnd: () => void } | undefined;
  #timer: NodeJS.Timeout | undefined;
  /** Set if another check must follow the one that is running. */
  #isDue = false;
  /** Set while the timer is that of a save, which no edit puts off. */
  #isSaved = false;
  /** Those who wait for the end of a check. */
  readonly #waiting: (() => void)[] = [];
  readonly #firstCheck = this.#endOfCheck();

  constructor(root: string, path: string, events: WorkspaceEvents) {
    [this.root, this.#path, this.#events] = [root, path, events];
    this.#check();
  }

  holds(path: string): boolean {
    return contains(join(this.root, this.#path), path);
  }

  #check(): void {
    [this.#isDue, this.#isSaved] = [this.#next !== undefined, false];
    if (this.#next) return;
    clearTimeout(this.#timer);
    const checker: CheckerProcess = new CheckerProcess(this.root, (message) => this.#receive(checker, message));
    this.#next = { checker, onEnd: this.#events.onCheck() };
    const renders: Checked['renders'] = this.#checked?.renders ?? new Map();
    checker.send({ start: { path: this.#path, files: this.#events.openFiles(), renders, isQuick: !this.#checked } });
  }

  #checkIn(delayMs: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#check(), delayMs);
  }

  #receive(checker: CheckerProcess, message: FromChecker): void {
    if ('isOutdated' in message) {
      // A check that is running has the edit too, and says so itself if it came too late.
      if (checker === (this.#next?.checker ?? this.#current) && !this.#isSaved) this.#checkIn(AFTER_EDIT_MS);
      return;
    }
    if ('checked' in message) {
      this.#current?.retire();
      [this.#current, this.#checked, this.failure] = [checker, message.checked, undefined];
      this.#isDue ||= message.checked.isPartial;
    }
    if ('findings' in message) this.findings = message.findings;
    if ('failure' in message) {
      checker.retire();
      if (checker === this.#current) this.#current = undefined;
      if (message.failure !== this.failure) this.#events.onFailure(message.failure);
      this.failure = message.failure;
    }
    this.#events.onFindings();
    if (checker !== this.#next?.checker) return;
    this.#next.onEnd();
    this.#next = undefined;
    this.#wake();
    if (this.#isDue) this.#check();
  }

  #mayRead(path: string): boolean {
    const isAside = relative(this.root, path)
      .split(sep)
      .some((step) => step === '.git' || step === 'node_modules');
    return this.#checked?.read.has(path) || (this.holds(path) && !isAside && MAY_BE_INPUT.test(path));
  }

  edited(file: OpenFile): void {
    for (const checker of [this.#current, this.#next?.checker]) checker?.send({ changed: file });
    // The edit may mend the configuration that the last check failed on.
    if (this.failure !== undefined && this.#mayRead(file.path)) this.#checkIn(AFTER_EDIT_MS);
  }

  changedOnDisk(path: string): void {
    if (!this.#mayRead(path)) return;
    this.#isSaved = true;
    this.#checkIn(AFTER_SAVE_MS);
  }

  #endOfCheck(): Promise<void> {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  #wake(): void {
    for (const resolve of this.#waiting.splice(0)) resolve();
  }

  /** It waits for the first check, which renders nothing, and a little for the check that takes in a new file. */
  async ask<K extends keyof Answers>(question: Question<K>): Promise<Answers[K] | undefined> {
    await this.#firstCheck;
    const deadline = Date.now() + FOR_NEW_FILE_MS;
    for (;;) {
      const answer = await this.#current?.ask(question);
      if (answer !== undefined || !this.findings?.unread.has(question.path) || Date.now() >= deadline) return answer;
      await Promise.race([this.#endOfCheck(), sleep(deadline - Date.now())]);
    }
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#current?.end();
    this.#next?.checker.end();
    this.#next?.onEnd();
    this.#wake();
  }
}
