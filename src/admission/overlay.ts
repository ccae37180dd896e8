/** A map that starts as a shared one, which it neither changes nor copies. The shared one has none below it. */
export class Overlay<V> {
  readonly #below: Overlay<V> | undefined;
  /** Unset values hide those below. */
  #own: Map<string, V | undefined> | undefined;

  constructor(below?: Overlay<V>) {
    this.#below = below;
  }

  get(key: string): V | undefined {
    return this.#own?.has(key) ? this.#own.get(key) : this.#below?.get(key);
  }

  set(key: string, value: V): void {
    (this.#own ??= new Map()).set(key, value);
  }

  delete(key: string): void {
    if (this.#below?.get(key) === undefined) this.#own?.delete(key);
    else (this.#own ??= new Map()).set(key, undefined);
  }

  /** A value that may be changed in place. The first call makes it, from the one below if there is one. */
  owned(key: string, create: (shared: V | undefined) => V): V {
    let value = this.#own?.get(key);
    if (value === undefined) this.set(key, (value = create(this.get(key))));
    return value;
  }

  values(): V[] {
    const all = new Map([...(this.#below ? (this.#below.#own ?? []) : []), ...(this.#own ?? [])]);
    return [...all.values()].filter((value) => value !== undefined);
  }

  get isEmpty(): boolean {
    return !this.#below && !this.#own?.size;
  }
}
