import { ensure, groupBy, memoize, unique, uniqueBy } from '../../../core/collections.js';
import type { Operands } from '../../../core/install.js';
import { fileOfManifest, type Manifest } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import type { UnjudgedDraft } from '../../../core/unjudged.js';
import { OperatorFiles } from '../../../inputs/ansible/files.js';
import { type Operand, type Outcome, outcomeOf } from '../../../inputs/ansible/operands.js';
import { resourceFor } from '../../../inputs/ansible/parameters.js';
import { roleFilesOf } from '../../../inputs/ansible/role-files.js';
import { notApplied, unjudgedOfGap, untakenBranches } from '../../../inputs/ansible/unjudged.js';
import type { Project } from '../../../inputs/discovery/project.js';
import { type KubeObject, objectKey, refOf } from '../../../k8s/object.js';
import { isOfKind } from '../../../simulate/own-kinds.js';
import { judge, type Judgement } from '../judgement.js';
import { schemaFor, surroundingsOf } from './ansible-surroundings.js';
import { doubtAbout, strayBinding, unjudgedOfWithheld, withheld } from './ansible-doubts.js';
import type { Finds } from './finder.js';
import type { RunWatch } from './reconciled-kinds.js';

const operandsOf = (manifests: Manifest[], assumptions: string[] = []): Operands => ({
  manifests,
  assumptions,
  problems: [],
  parameters: [],
});

/**
 * The operator's proxy names the resource as an owner of what is created, where it can be one. The reference does not
 * block the owner's deletion.
 */
function asWritten(
  { manifest, doubt }: Operand,
  owner: KubeObject,
  { kind, workload }: RunWatch,
  judgement: Judgement,
): Operand {
  const { state, manifestOf } = judgement.distinctSimulations.at(-1)!;
  const { name, namespace: home, uid } = owner.metadata as { name: string; namespace: string; uid: string };
  const isNamespaced = state.kinds.find(manifest.object)?.namespaced !== false;
  const metadata = {
    ...manifest.object.metadata,
    namespace: isNamespaced ? manifest.object.metadata.namespace || home : undefined,
  };
  const object = { ...manifest.object, metadata };
  const exists = manifestOf({
    ...refOf(object),
    ...(metadata.namespace === home && { namespace: workload.ref.namespace }),
  });
  if (!exists && (!kind.namespaced || metadata.namespace === home))
    metadata.ownerReferences = [
      ...(metadata.ownerReferences ?? []),
      { apiVersion: owner.apiVersion, kind: owner.kind, name, uid },
    ];
  return {
    manifest: { ...manifest, object },
    doubt: doubt ?? strayBinding(workload, judgement) ?? doubtAbout(object, home, judgement),
  };
}

/** What Ansible would do for the sample of a watch, in a namespace. */
async function runnerOf(
  run: RunWatch,
  files: OperatorFiles,
  judgement: Judgement,
  project: Project,
): Promise<(namespace: string) => Outcome> {
  const { watch, kind } = run;
  const sample = judgement.expanded.settings.samples?.find(({ object }) => isOfKind(object, kind));
  const [schema, surroundings] = [
    await schemaFor(run, judgement, project),
    await surroundingsOf(run, judgement, project),
  ];
  const known = new Map<string, Outcome>();
  return (namespace) =>
    ensure(known, namespace, () => {
      const resource = resourceFor(watch, sample?.object, schema, namespace);
      const outcome = outcomeOf(watch, resource, files, surroundings(namespace));
      // What a task writes to the resource itself is a patch.
      const others = outcome.operands.filter(({ manifest }) => !isOfKind(manifest.object, kind));
      return { ...outcome, operands: others.map((operand) => asWritten(operand, resource, run, judgement)) };
    });
}

/** Of several tasks that apply one object, the first that is sure to run counts. It creates what the others patch. */
function distinctOperands(outcomes: readonly Outcome[]): Operand[] {
  const same = groupBy(
    outcomes.flatMap(({ operands }) => operands),
    ({ manifest }) => objectKey(manifest.object),
  );
  return [...same.values()].map((all) => all.find(({ doubt }) => !doubt) ?? all[0]!);
}

const filesByRoot = memoize((_: Project) => new Map<string, OperatorFiles>());

const filesOf = (project: Project, root: string): OperatorFiles =>
  ensure(filesByRoot(project), root, () => new OperatorFiles(project.files, root));

/** The templates and tasks beside a `watches.yaml` that no install runs. */
export function unusedRoles(project: Project, roots: readonly string[]): UnjudgedDraft[] {
  const reason = "it is an Ansible operator's, and no install was found to run that operator";
  const unused = roots.filter((root) => !filesByRoot(project).has(root));
  return unused.flatMap((root) => notApplied(roleFilesOf(project.files, root), [], filesOf(project, root), reason));
}

export async function ansibleOperands(
  runs: readonly RunWatch[],
  judgement: Judgement,
  project: Project,
): Promise<Finds> {
  const { install, settings, namespace } = judgement.expanded;
  // Operands have one writer.
  const [
    {
      workload,
      watch: { folder },
    },
  ] = runs as [RunWatch];
  const own = uniqueBy(runs, ({ kind }) => kind).filter(
    (run) => run.workload.account === workload.account && run.watch.folder.path === folder.path,
  );
  const files = filesOf(project, folder.path);
  const runners = await Promise.all(own.map((run) => runnerOf(run, files, judgement, project)));
  // An install that names its own namespace stays there.
  const home = workload.ref.namespace;
  const outcomesIn = (where: string): Outcome[] => runners.map((runner) => runner(home === namespace ? where : home));

  const outcomes = outcomesIn(namespace);
  const gaps = outcomes.flatMap((outcome) => outcome.gaps);
  const operator = settings.operator ?? `${workload.ref.namespace}/${workload.account}`;
  const out = withheld(
    distinctOperands(outcomes),
    gaps.some(({ mayAdmit }) => mayAdmit),
    (manifests) => judge(install, { ...settings, operator, operandsIn: () => operandsOf(manifests) }),
  );
  const sourceOf = ({ manifest }: Operand): string =>
    `${fileOfManifest(manifest)} ${manifest.origin.path.join()} ${manifest.object.kind}`;
  const left = new Set(out.map(sourceOf));
  const kinds = listed(unique(own.map(({ watch }) => watch.kind)));
  const assumption = `Ansible's tasks were followed for the first sample of ${kinds}, or an empty one, in the operator's namespace, on a cluster with no other operators.`;
  return {
    settings: { operator },
    operandsIn: (where) =>
      operandsOf(
        distinctOperands(outcomesIn(where))
          .filter((each) => !left.has(sourceOf(each)))
          .map(({ manifest }) => manifest),
        [assumption],
      ),
    used: [`the Ansible tasks of ${own[0]!.watch.place.document.file}`],
    unjudged: [
      ...untakenBranches(outcomes),
      ...(await Promise.all(out.map(unjudgedOfWithheld))).flat(),
      ...gaps.flatMap(unjudgedOfGap),
      ...notApplied(roleFilesOf(project.files, folder.path), outcomes, files),
    ],
  };
}
