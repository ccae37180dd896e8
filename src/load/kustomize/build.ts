import { join, posix, resolve } from 'node:path';
import { valueAt } from '../../model/field-path.js';
import type { ReadProblem } from '../../model/install.js';
import { isRecord } from '../../model/object.js';
import { type ReadDocument, readDocuments } from '../../yaml/read.js';
import { type Failure, type Outcome, runProgram, withFiles } from '../programs.js';
import { renderedFrom } from '../rendered.js';
import type { Sources } from './sources.js';
import { type SourceEdits, stagedPath, stageSources } from './stage.js';

const PROGRAMS = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
  ['oc', 'kustomize'],
] as const;
const ORIGIN = 'config.kubernetes.io/origin';

async function runKustomize(cwd: string, flags: readonly string[], env: NodeJS.ProcessEnv): Promise<Outcome> {
  for (const [program, command] of PROGRAMS) {
    const outcome = await runProgram(program, [command, ...flags, '.'], { cwd, env });
    if (!('failure' in outcome) || outcome.failure !== 'missing') return outcome;
  }
  return { failure: 'missing', stderr: '' };
}

/** Takes the origin off an object, and returns the file that it names. What no local file holds is the top's. */
function takeOrigin(object: unknown, { top, layers, files }: Sources): string {
  const metadata = valueAt(object, ['metadata']);
  const annotations = valueAt(metadata, ['annotations']);
  let origin: unknown;
  if (isRecord(metadata) && isRecord(annotations) && typeof annotations[ORIGIN] === 'string') {
    origin = readDocuments('', annotations[ORIGIN]).documents[0]?.value;
    delete annotations[ORIGIN];
    if (Object.keys(annotations).length === 0) delete metadata.annotations;
  }
  const written = valueAt(origin, ['repo'])
    ? undefined
    : (valueAt(origin, ['path']) ?? valueAt(origin, ['configuredIn']));
  const path = typeof written === 'string' ? resolve(top.folder, written) : undefined;
  const layer = layers.find(({ folder, fileName }) => join(folder, fileName) === path) ?? top;
  return files.find((file) => file.path === path)?.name ?? posix.join(layer.name, layer.fileName);
}

/** What `kustomize build` prints. It works on a temporary copy. */
export async function buildKustomization(
  sources: Sources,
  allowNetwork: boolean,
  edits: SourceEdits = {},
): Promise<{ documents: ReadDocument[]; problems: ReadProblem[] } | Failure> {
  const hasCharts = sources.layers.some(({ references }) =>
    references.some(({ role, found }) => role === 'chart' && (allowNetwork || found === 'folder')),
  );
  const flags = ['--load-restrictor=LoadRestrictionsNone', ...(hasCharts ? ['--enable-helm'] : [])];
  const env = { GIT_TERMINAL_PROMPT: '0', ...(!allowNetwork && { GIT_ALLOW_PROTOCOL: 'none' }) };
  // Kustomize's own temporary files go with the copy, even if it is cut short.
  const outcome = await withFiles(stageSources(sources, allowNetwork, edits), (root) =>
    runKustomize(join(root, stagedPath(sources.top.folder)), flags, { ...env, TMPDIR: root }),
  );
  if ('failure' in outcome) return outcome;
  const { documents, problems } = readDocuments('', outcome.stdout);
  return {
    documents: documents.map((document) => renderedFrom(takeOrigin(document.value, sources), document)),
    problems: problems.map(({ message, help }) => ({
      file: sources.top.name,
      message: `once rendered, ${message}`,
      help,
    })),
  };
}
