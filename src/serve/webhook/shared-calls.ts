/**
 * Lets reviews that have the same question share one call. Nobody joins a call that is under way, since its answer may be
 * older than a grant that must count: they share the one after it.
 */
export class SharedCalls {
  /** By question: the call that waits for the running one to end, if any. */
  readonly #running = new Map<string, { ended: Promise<unknown>; next?: Promise<unknown> }>();

  ask<T>(question: unknown, call: () => Promise<T>): Promise<T> {
    const key = JSON.stringify(question);
    const running = this.#running.get(key);
    if (!running) return this.#start(key, call);
    running.next ??= running.ended.then(() => this.#start(key, call));
    return running.next as Promise<T>;
  }

  #start<T>(key: string, call: () => Promise<T>): Promise<T> {
    const answer = call();
    const forget = (): void => {
      if (!this.#running.get(key)?.next) this.#running.delete(key);
    };
    this.#running.set(key, { ended: answer.then(forget, forget) });
    return answer;
  }
}
