import type { Manifest } from '../../core/manifest.js';
import type { AddOnKind } from '../../k8s/workload.js';
import type { Field } from './field.js';
import type { PodDraft } from './pod-draft.js';

export type Parameters = ReadonlyMap<string, string>;

export interface DraftedPod {
  draft: PodDraft;
  /** The template or task that it is made from. */
  source: Field;
  /** Tells it from the other pods of its object, such as `template build`. */
  part?: string;
  /** The other objects whose definitions it runs. */
  through?: readonly Manifest[];
}

/** What a reader of one object may ask, and where it puts what it finds. */
export interface Reading {
  kind: AddOnKind;
  /** The object of the install that `reference` names. Without exactly one, the reference is noted as not judged. */
  find: (
    reference: Field,
    target: { group: string; kind: string; name?: string; namespace?: string },
  ) => Field | undefined;
  /** `draft` is not called once the install has too many pods. */
  add: (draft: () => DraftedPod | undefined) => void;
  skip: (field: Field, reason: string, help: string) => void;
}

/** Longer values bear on no verdict, and could multiply the size of an input. */
const LONGEST_VALUE = 256;

/** `pattern` captures a parameter's prefix and its name. One that has no value stays as it is. */
export function filler(pattern: RegExp, values: Parameters): (text: string) => string {
  return (text) =>
    text.replaceAll(pattern, (whole, prefix: string | undefined, name: string) => {
      const value = values.get((prefix ?? '') + name);
      return value !== undefined && value.length <= LONGEST_VALUE ? value : whole;
    });
}

/** The plain values in a list of named entries, each from the first of `keys` that it has. */
export function valuesOf(entries: readonly Field[], keys: readonly string[], prefix = ''): [string, string][] {
  return entries.flatMap((entry): [string, string][] => {
    const name = entry.at('name').text;
    const value = keys.map((key) => entry.at(key).value).find((each) => each !== undefined);
    const isPlain = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
    return name && isPlain ? [[prefix + name, String(value)]] : [];
  });
}
