export interface Attachments<K extends object, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): void;
  delete(key: K): void;
}

/** What a constructor returns is the `this` of its subclass, and so gets that one's private fields. */
const Existing = function (object: object): object {
  return object;
} as unknown as new (object: object) => object;

/**
 * As a WeakMap, but each value is kept in a private field of its key. V8's quick collections take a WeakMap's values
 * for alive, so one that leads to an install keeps all of it until the next full collection.
 */
export function attachments<K extends object, V>(): Attachments<K, V> {
  return class Holder extends Existing {
    #value: V | undefined;

    static get(key: K): V | undefined {
      return #value in key ? key.#value : undefined;
    }

    static set(key: K, value: V): void {
      (#value in key ? key : new Holder(key)).#value = value;
    }

    static delete(key: K): void {
      if (#value in key) key.#value = undefined;
    }
  };
}
