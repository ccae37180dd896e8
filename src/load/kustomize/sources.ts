import { readFileSync, statSync } from 'node:fs';
import { uniqueBy } from '../../model/collections.js';
import type { ReadProblem } from '../../model/install.js';
import { type ReadDocument, readDocuments } from '../../yaml/read.js';
import type { DraftFiles } from '../draft-files.js';
import { checkText, diskProblem, MAX_FILE_BYTES, tooLarge } from '../file-text.js';
import type { Role } from './references.js';
import { type Kustomization, layersOf, nameFrom } from './tree.js';

/** A file that a kustomization reads. Only resources and patches are parsed. */
export interface SourceFile {
  name: string;
  path: string;
  role: Role;
  content: Buffer;
  documents: ReadDocument[];
}

/** A kustomization with all that it reads, in memory. */
export interface Sources {
  top: Kustomization;
  layers: Kustomization[];
  files: SourceFile[];
  problems: ReadProblem[];
}

export function readSources(top: Kustomization, drafts?: DraftFiles): Sources {
  const layers = layersOf(top);
  const problems = layers.flatMap(({ problem }) => problem ?? []);
  const referred = layers.flatMap((layer) =>
    layer.references
      .filter(({ found }) => found === 'file')
      .map(({ path, role }) => ({ name: nameFrom(layer, path), path, role })),
  );
  const files = uniqueBy(referred, ({ path }) => path).flatMap((file): SourceFile[] => {
    let content: Buffer;
    try {
      const drafted = drafts?.textOf(file.path);
      if (drafted === undefined && statSync(file.path).size > MAX_FILE_BYTES) {
        problems.push(tooLarge(file.name));
        return [];
      }
      content = drafted === undefined ? readFileSync(file.path) : Buffer.from(drafted);
    } catch (error) {
      problems.push(diskProblem(file.name, error));
      return [];
    }
    const text = file.role === 'resource' || file.role === 'patch' ? checkText(file.name, content.toString()) : '';
    const read = typeof text === 'string' ? readDocuments(file.name, text) : { documents: [], problems: [text] };
    problems.push(...read.problems);
    return [{ ...file, content, documents: read.documents }];
  });
  return { top, layers, files, problems };
}
