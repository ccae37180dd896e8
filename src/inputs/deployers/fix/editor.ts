// Fixes a deployed install. Each source's own editor says what must change; a chart's changes go to its deployer.
import { groupBy } from '../../../core/collections.js';
import type { Edit } from '../../../core/edit.js';
import {
  decliningEditor,
  type Drafts,
  type EditFailure,
  type Editor,
  type EditSession,
  withChanges,
} from '../../../core/editor.js';
import type { Install } from '../../../core/install.js';
import type { Manifest, Place } from '../../../core/manifest.js';
import { withDrafts } from '../../../host/draft-files.js';
import { isHook } from '../../../simulate/helm/hooks.js';
import { placeOfEdit } from '../../editing/file-editor.js';
import { isScratch, withScratch } from '../../helm/fix/layout.js';
import { holderOf, manifestLike } from '../../helm/fix/object-edits.js';
import type { Outcome } from '../install.js';
import { allManifestsOf } from '../merged.js';
import { partWith, type Route } from '../route.js';
import type { Drafted } from './drafted.js';
import { isArgos, Layers } from './layers.js';
import { type ChartChanges, draftedWith, type Placed, placed } from './placement.js';
import { scratchedIn } from './scratch.js';
import { traceDeployed } from './trace.js';

interface Job {
  original: Install;
  route: Route;
  session: EditSession;
  /** The repository and the install as earlier installs of the run have left them. */
  start: Drafted;
  first: Outcome;
}

interface State {
  /** By part, the editors of charts. They write to scratch files, from which all changes so far are taken each time. */
  charts: ReadonlyMap<number, Editor>;
  /** With the changes of the other parts. */
  files: Drafts;
  outcome: Outcome;
  install: Install;
  changes: Editor['changes'];
}

const HOOK_FAILURE = { editFailure: 'no value reaches this hook, and not every release of Flux post-renders hooks' };

function installFrom({ original, route }: Job, outcome: Outcome, { drafted, asked, added }: Placed): Install {
  const { manifests, renderings, files } = outcome.install!;
  const read: typeof Layers.read = (...given) => withDrafts(drafted.drafts, () => Layers.read(...given));
  const withAdded = renderings?.map((each) => ({ ...each, manifests: [...each.manifests, ...added] }));
  const load: Route['load'] = (deployed) => withDrafts(drafted.drafts, () => route.load(deployed));
  return {
    ...original,
    files,
    manifests: withAdded?.at(-1)?.manifests ?? manifests,
    renderings: withAdded,
    trace: (places) => traceDeployed(outcome, asked, { ...route, load }, places, read),
  };
}

/** Writes all changes so far, and follows the deployer again. */
async function stateWith(job: Job, charts: State['charts'], files: Drafts): Promise<State | EditFailure> {
  const { route, session, first } = job;
  const templates = [...charts.values()].flatMap(({ changes }) => changes.filter(({ file }) => !isScratch(file)));
  const drafts = withChanges(
    files,
    templates.filter(({ file, after }) => session.drafts.textOf(file) !== after),
  );
  const all = [...charts].map(([part, { changes }]): ChartChanges => {
    const { index, helm } = first.parts![part]!;
    return { index, chart: helm!.chart, ...scratchedIn(changes) };
  });
  const own = drafts === session.drafts ? job.start : await draftedWith(drafts, route, session);
  const result = await placed(all, [job.start, own], route, session);
  if ('editFailure' in result) return result;
  const outcome = await result.drafted.outcome(route);
  if (!outcome?.install || outcome.problems.length > 0 || outcome.parts?.length !== first.parts?.length)
    return { editFailure: `its deployer would then fail: ${outcome?.problems[0]?.message ?? 'a source is lost'}` };
  return { charts, files, outcome, install: installFrom(job, outcome, result), changes: result.drafted.drafts.changes };
}

async function chartEditorOf({ first, session }: Job, { charts }: State, part: number): Promise<Editor | undefined> {
  return charts.get(part) ?? first.parts?.[part]?.helm?.openEditor({ ...session, drafts: withScratch(session.drafts) });
}

/** The same field in what the chart's own editor has rendered. */
function placeIn(inner: Install, outer: Install, place: Place): Place | undefined {
  const index = outer.renderings?.findIndex(({ manifests }) => holderOf(manifests, place)) ?? -1;
  const holder = holderOf(outer.renderings?.[index]?.manifests ?? [], place);
  const manifests = inner.renderings?.[index]?.manifests ?? [];
  const isNamesake = ({ object }: Manifest): boolean =>
    object.kind === holder?.object.kind && object.metadata.name === holder.object.metadata.name;
  const same = holder && (manifestLike(manifests, holder.object) ?? manifests.find(isNamesake));
  return same && { ...same.origin, path: [...same.origin.path, ...place.path.slice(holder.origin.path.length)] };
}

async function editorWith(job: Job, state: State, part: number, inner: Editor): Promise<Editor | EditFailure> {
  const next = await stateWith(job, new Map(state.charts).set(part, inner), state.files);
  return 'editFailure' in next ? next : { ...editorOf(job, next), notesOn: (object) => inner.notesOn?.(object) ?? [] };
}

async function withChartEdits(
  job: Job,
  state: State,
  part: number,
  edits: readonly Edit[],
): Promise<Editor | EditFailure> {
  const before = (await chartEditorOf(job, state, part))!;
  const moved = edits.flatMap((edit): Edit[] => {
    const place = placeIn(before.install, state.install, placeOfEdit(edit));
    return place ? [edit.op === 'add' ? { ...edit, beside: place } : { ...edit, place }] : [];
  });
  if (moved.length < edits.length) return { editFailure: 'a patch of the deployer sets the field' };
  const touchesHook = edits.some((edit) => isHook(holderOf(allManifestsOf(state.install), placeOfEdit(edit))!.object));
  const patchesIn = ({ changes }: Editor): number => scratchedIn(changes).patches.length;
  const isArgo = isArgos(job.first.parts![part]!.helm!.source);
  const written = async (inner: Editor | EditFailure): Promise<Editor | EditFailure> => {
    if ('editFailure' in inner) return inner;
    const patchesHook = touchesHook && !isArgo && patchesIn(inner) > patchesIn(before);
    return patchesHook ? HOOK_FAILURE : editorWith(job, state, part, inner);
  };
  const inner = await before.with(moved);
  const editor = await written(inner);
  if ('editFailure' in inner || !inner.narrowed || isArgo) return editor;
  const narrowed = async (): Promise<Editor | EditFailure> => written(await inner.narrowed!());
  if (!('editFailure' in editor)) return { ...editor, narrowed };
  // Where no value can be written, a patch may still be.
  const patched = await narrowed();
  return 'editFailure' in patched ? editor : patched;
}

async function withEdits(job: Job, state: State, edits: readonly Edit[]): Promise<Editor | EditFailure> {
  const byPart = groupBy(edits, (edit) => partWith(state.outcome, placeOfEdit(edit).document));
  const [part = -1, other] = [...byPart.keys()].filter((each) => each >= 0);
  if (other !== undefined) return { editFailure: 'it takes changes in several sources at once' };
  // What no source renders is an object that was added for a chart, or a field of the deployer's own patches.
  const chosen = part < 0 ? ([...state.charts.keys()][0] ?? 0) : part;
  const { helm, install } = state.outcome.parts![chosen]!;
  if (helm) return withChartEdits(job, state, chosen, edits);
  const editor = await (await install.openEditor?.({ ...job.session, drafts: state.files }))?.with(edits);
  if (!editor) return { editFailure: install.readOnly ?? 'fix cannot edit this source' };
  if ('editFailure' in editor) return editor;
  const files = withChanges(state.files, editor.changes);
  const next = await stateWith(job, state.charts, files);
  return 'editFailure' in next ? next : editorOf(job, next);
}

function editorOf(job: Job, state: State): Editor {
  return {
    install: state.install,
    changes: state.changes,
    commands: [],
    with: (edits) => withEdits(job, state, edits),
    async *variants(privileged) {
      const { session } = job;
      const objectionTo: EditSession['objectionTo'] = (before, after) => session.objectionTo(before, after, true);
      const varied = { ...job, session: { ...session, objectionTo } };
      for (const part of job.first.parts!.keys()) {
        for await (const variant of (await chartEditorOf(job, state, part))?.variants?.(privileged) ?? []) {
          const editor = await editorWith(varied, state, part, variant.editor);
          if (!('editFailure' in editor)) yield { ...variant, editor };
        }
      }
    },
  };
}

export async function deployedEditor(
  original: Install,
  loaded: Outcome,
  route: Route,
  session: EditSession,
): Promise<Editor> {
  const { drafts } = session;
  const start = await draftedWith(drafts, route, session);
  const first = (await start.mayDiffer(route)) ? await start.outcome(route) : loaded;
  const asked = await start.asked(route);
  if (!first?.install || !asked)
    return decliningEditor(original, drafts, {
      editFailure: 'it no longer renders with the changes for other installs',
    });
  const job = { original, route, session, start, first };
  const install = first === loaded ? original : installFrom(job, first, { drafted: start, asked, added: [] });
  return editorOf(job, { charts: new Map(), files: drafts, outcome: first, install, changes: drafts.changes });
}
