import { type FieldPath, startsWith } from '../k8s/field-path.js';
import type { KubeObject } from '../k8s/object.js';

/** One YAML document or JSON value of a file, kept as text so that a field's line can be found later. */
export interface SourceDocument {
  /** The file as reports name it. */
  file: string;
  text: string;
  /** Where `text` starts in the file: a character offset from 0, and a line and column from 1. */
  offset: number;
  line: number;
  column: number;
  /** Set if a program made `text` out of `file`. Its lines are then not the file's: ask the install's `trace`. */
  isRendered?: true;
  /** Set if it was rendered from something else than the install, such as an operand's chart. */
  trace?: (places: readonly Place[]) => Promise<FieldSource[]>;
}

/** A field of a document. If it does not exist, its nearest ancestor is located instead. */
export interface Place {
  document: SourceDocument;
  path: FieldPath;
  /** Where to show it instead, such as the Dockerfile's line that a container's fault comes from. */
  shownAt?: { file: string; line?: number; column?: number };
}

/** An object and where it was written. */
export interface Manifest<T extends KubeObject = KubeObject> {
  object: T;
  /** The object's root: a whole document, or an item of a List, a Template or a CSV. */
  origin: Place;
  /** Fields that were written somewhere else than under `origin`. The first entry that matches counts. */
  moved?: readonly { path: FieldPath; to: Place }[];
}

export function placeOf({ origin, moved }: Omit<Manifest, 'object'>, path: FieldPath = []): Place {
  const move = moved?.find((entry) => startsWith(path, entry.path));
  const base = move?.to ?? origin;
  return { document: base.document, path: [...base.path, ...path.slice(move?.path.length ?? 0)] };
}

/** Lets the findings of other installs point into a rendered object, which only its own install can trace. */
export function keepTrace({ origin: { document } }: Manifest, trace: SourceDocument['trace']): void {
  if (document.isRendered) document.trace ??= trace;
}

export const fileOfManifest = ({ origin }: Manifest): string => origin.document.file;

/** A file, and the place in it where that is known. It has the shape of a report's `Position`. */
export interface SourcePosition {
  file: string;
  line?: number;
  column?: number;
  excerpt?: { lines: { number: number; text: string }[]; markStart: number; markLength: number };
}

export interface ValueChange {
  path: FieldPath;
  value: unknown;
}

/** Whoever gives a chart its values: the user's own command, or a deployer's object. */
export interface ValuesGiver {
  /** What the install renders with these changes; undefined if it then fails. */
  tried(
    changes: readonly ValueChange[],
  ): Promise<{ renderings?: { release: string; namespace: string; manifests: Manifest[] }[] } | undefined>;
  /** How to make them, such as `with Helm, --set uid=null`. */
  adviceOn(changes: readonly ValueChange[]): string;
}

/** The Helm value that was seen to set a field. */
export interface ValueSource {
  path: FieldPath;
  /** As `--set` takes it. */
  key: string;
  /** Unset if no file gives it, as with `--set`. */
  position?: SourcePosition;
  /** Unset where no advice can be tried, as for an operator's chart. */
  giver?: ValuesGiver;
}

/** Where a field was written. */
export interface FieldSource {
  position: SourcePosition;
  /** The field itself, where it stands in plain YAML that can be edited. */
  place?: Place;
  value?: ValueSource;
  /** Another place that the reader needs to follow it. */
  also?: SourcePosition & { message: string };
}
