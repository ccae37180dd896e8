// What the walk passes over by its name is still searched for rights, since `kubectl apply --recursive` would read it.
import { posix } from 'node:path';
import { heldByText } from '../../core/contents.js';
import type { FoundFile } from '../../core/input.js';
import type { SkipReason } from '../../core/install.js';
import type { UnjudgedDraft } from '../../core/unjudged.js';
import { nameOfPath, realPathOf, statsOf } from '../../host/paths.js';
import { isRecord } from '../../k8s/object.js';
import type { ReadDocument } from '../../yaml/read.js';
import type { FoundInput, InputKind, LoadRun } from '../discovery/kind.js';
import { filesAt, type IsLeftOut, leftOutBy, nameFiles, textOrUnjudged } from '../discovery/passed-over.js';
import { excludeTest, isTemplateFile } from '../discovery/skip-rules.js';
import { type ParsedFile, parseFile } from '../parsing/classify.js';
import { hasTemplateSyntax, UNRENDERED, whyUnrendered } from '../parsing/templates.js';
import { heldByManifests, unjudgedFile } from '../parsing/unjudged.js';

/** The files of a path that was passed over, as far as they hold rights. */
interface WithRights {
  name: string;
  isFolder: boolean;
  files: ParsedFile[];
}

/** These are passed over by convention alone, and could still be applied. */
const READ_FOR_RIGHTS = new Set<SkipReason>([
  'ignored',
  'index-ignored',
  'hidden',
  'vendored',
  'test-data',
  'tooling',
  'chart-part',
  'not-a-manifest',
]);
const BROKEN = { reason: 'it mentions rights, but does not parse', help: 'give it as a path to see why' };

/** The objects in a chart's values count where it renders them. */
function isValues({ problems, manifests, untyped, malformed, others }: ParsedFile): boolean {
  const isPlainMap = ({ value }: ReadDocument): boolean => isRecord(value) && !('roleRef' in value);
  return problems.length + manifests.length + untyped.length + malformed.length === 0 && others.every(isPlainMap);
}

async function* withRights(
  kinds: readonly InputKind[],
  files: Iterable<FoundFile>,
  owner: FoundInput | undefined,
): AsyncGenerator<ParsedFile | UnjudgedDraft> {
  for (const file of files) {
    const own = posix.basename(file.name);
    if (owner?.kind.claims?.(own, false)) continue;
    const text = await textOrUnjudged(kinds, file);
    if (typeof text !== 'string') yield* text;
    // Parsing is slow, and nearly all of these files are something else. An escape could hide any word.
    if (typeof text !== 'string' || !/kind|roleRef|\\[xuU]/.test(text)) continue;
    const parsed = isTemplateFile(own) ? undefined : parseFile(file, text);
    const isTemplate = !parsed || (parsed.problems.length > 0 && hasTemplateSyntax(text));
    const mentionsRights = heldByText(text) === 'rights';
    if (
      owner &&
      (isTemplate ? mentionsRights && (await owner.kind.ownedFolder?.readsOwnFiles(owner)) : isValues(parsed))
    )
      continue;
    // A workflow's script sets up a cluster for tests, and installs nothing.
    if (file.name.includes('.github/workflows/') && !parsed?.manifests.length) continue;
    if (isTemplate || parsed.problems.length > 0)
      yield* unjudgedFile(file.name, text, mentionsRights ? 'rights' : undefined, isTemplate ? UNRENDERED : BROKEN);
    else if (mentionsRights || heldByManifests(parsed.manifests) === 'rights') yield parsed;
  }
}

/** Searches what the walk passed over only for its name. */
export async function* searchSkipped({
  walked,
  taken,
  paths,
  exclude = [],
  distrusted,
  forRights,
}: LoadRun): AsyncGenerator<{ unjudged: UnjudgedDraft } | WithRights> {
  const isExcluded = excludeTest(exclude.filter((glob) => !distrusted?.globs.includes(glob)));
  const { kinds, inputs, folders, skipped, unread } = walked;
  // What was named has been read already, though it may lie in a folder that is passed over.
  const seen = new Set([
    ...taken,
    ...folders.flatMap(({ laidOut }) => laidOut?.metadata.path ?? []),
    ...paths.map(realPathOf),
    ...[...folders.flatMap(({ files }) => files), ...inputs].map(({ path }) => path),
  ]);
  const roots = paths.map(nameOfPath);
  const isLeftOut: IsLeftOut = ({ name, path }, isFolder) =>
    seen.size === seen.add(path).size || roots.some((root) => isExcluded(name, root, isFolder));

  const ownerOf = (name: string, reason: SkipReason): FoundInput | undefined =>
    inputs.findLast(
      (input) =>
        input.kind.ownedFolder?.skipReason === reason && (input.name === '.' || name.startsWith(`${input.name}/`)),
    );
  for (const { path: name, reason } of [...skipped, ...unread]) {
    const files = filesAt(kinds, name, isLeftOut);
    if (reason === 'unrendered-template') {
      for await (const unjudged of nameFiles(kinds, files, whyUnrendered)) yield { unjudged };
    } else if (forRights && reason === 'excluded' && distrusted) {
      for await (const unjudged of nameFiles(kinds, files, leftOutBy(distrusted.file, 'exclude'))) yield { unjudged };
    } else if (forRights && READ_FOR_RIGHTS.has(reason)) {
      const found: WithRights = { name, isFolder: statsOf(name)?.isDirectory() === true, files: [] };
      for await (const each of withRights(kinds, files, ownerOf(name, reason))) {
        if ('holds' in each) yield { unjudged: each };
        else found.files.push(each);
      }
      if (found.files.length > 0) yield found;
    }
  }
}
