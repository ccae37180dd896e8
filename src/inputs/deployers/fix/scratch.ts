import { posix } from 'node:path';
import type { FileChange } from '../../../core/editor.js';
import type { ValueChange } from '../../../core/manifest.js';
import { isRecord, type KubeObject } from '../../../k8s/object.js';
import { readDocuments } from '../../../yaml/read.js';
import { SCRATCH } from '../../helm/fix/layout.js';
import { listAt } from '../../helm/fix/object-edits.js';
import { OBJECTS_FILE, PATCHES_FILE } from '../../helm/fix/post-renderer.js';
import { valuesIn } from '../../helm/fix/reach.js';

/** What the editor of a chart would have put into a values file and a post-renderer. */
export interface Scratched {
  values: ValueChange[];
  patches: unknown[];
  additions: KubeObject[];
}

export function scratchedIn(changes: readonly FileChange[]): Scratched {
  const read = (name: string): unknown[] =>
    readDocuments('', changes.find(({ file }) => file === name)?.after ?? '').documents.map(({ value }) => value);
  return {
    values: [...valuesIn(read(SCRATCH.values)[0])].filter(
      ({ value }) => !isRecord(value) || Object.keys(value).length === 0,
    ),
    patches: listAt(read(posix.join(SCRATCH.postRenderer, PATCHES_FILE))[0], ['patches']),
    additions: read(posix.join(SCRATCH.postRenderer, OBJECTS_FILE)).filter(isRecord) as KubeObject[],
  };
}
