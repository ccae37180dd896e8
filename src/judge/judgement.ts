import { ensure } from '../model/collections.js';
import type { DraftFinding } from '../model/finding.js';
import type { Unresolved } from '../model/go.js';
import { type Install, OTHER_NAMESPACE, type ReadProblem } from '../model/install.js';
import type { Manifest } from '../model/manifest.js';
import { UID_RANGE_ANNOTATION } from '../model/namespace.js';
import type { InstallSummary, WorkloadVerdict } from '../model/report.js';
import { RULES } from '../rules/all.js';
import { unresolvedIn } from './go/denials.js';
import { sourceAssumptions } from './go/programs.js';
import { mergeFindings } from './merge-findings.js';
import { alikeModesOf, inAlikeMode, modesAreAlike } from './olm/modes-alike.js';
import { isJudged, type Plan, planOf } from './plan.js';
import { imageAssumptions } from './processes.js';
import type { JudgedWorkload, Scene } from './scene.js';
import { stage } from './stage.js';
import { PROJECT_ADMIN } from './people.js';
import type { Settings } from './settings.js';
import { workloadCreatorsOf } from './workload-creators.js';

export interface Row {
  verdict: WorkloadVerdict;
  scene: Scene;
  workload: JudgedWorkload;
}

export interface Judgement {
  /** The plan for the newest release. */
  plan: Plan;
  readonly scenes: Scene[];
  /** As `scenes`, without the install modes of which `check` has nothing else to say. */
  distinctScenes: Scene[];
  rows: Row[];
  workloads: WorkloadVerdict[];
  readonly findings: DraftFinding[];
  summary: InstallSummary;
  /** Operands that could not be read. */
  problems: ReadProblem[];
  assumptions: string[];
  unresolved: Unresolved[];
  /** The parameters that the install takes. */
  parameters: string[];
  /** Whether it holds anything that bears on a verdict. */
  hasSubstance: boolean;
}

/** One row for each workload and release. Where install modes disagree, the refusal shows. */
function rowsOf(scenes: readonly Scene[]): Row[] {
  const rows = new Map<string, Row>();
  for (const scene of scenes) {
    for (const [position, workload] of scene.workloads.entries()) {
      const { ref, account, answer, scc = null, isOperand } = workload;
      const where = { install: scene.plan.install.name, release: scene.release.name };
      const verdict = {
        ...where,
        ...ref,
        serviceAccount: account,
        admitted: answer.allowed,
        scc,
        ...(isOperand && { operand: true as const }),
      };
      const row = { verdict, scene, workload };
      const key = `${where.release} ${position}`;
      if (ensure(rows, key, () => row).verdict.admitted && !verdict.admitted) rows.set(key, row);
    }
  }
  return [...rows.values()];
}

function assumptionsOf({ plan, operator, workloads }: Scene): string[] {
  const { installer, cluster } = plan.settings;
  return [
    installer &&
      `${installer.username} installs, and holds what ${cluster ? 'the cluster' : "the release's defaults"} and the input's bindings give that user.`,
    !installer &&
      workloads.some(({ creator }) => creator === PROJECT_ADMIN) &&
      'Bare Pods are created by a project admin.',
    operator && `The operands are written by ${operator.username}.`,
    ...(plan.install.assumptions ?? []),
    ...plan.assumptions,
  ].filter((assumption) => typeof assumption === 'string');
}

function summaryOf(scene: Scene): InstallSummary {
  const { install, namespace, bundle } = scene.plan;
  const inUse = new Set(scene.workloads.map(({ ref }) => ref.namespace));
  return {
    name: install.name,
    type: install.type,
    files: install.files.length,
    objects: install.manifests.length,
    namespace,
    namespaces: scene.namespaces
      .filter(({ object }) => inUse.has(object.metadata.name))
      .map(({ object: { metadata }, source }) => ({
        name: metadata.name,
        uidRange: metadata.annotations?.[UID_RANGE_ANNOTATION] ?? '',
        source,
      })),
    ...(bundle && { installModes: bundle.modes }),
    workloadCreators: workloadCreatorsOf(scene),
  };
}

/** A scene for each release and install mode that the settings ask for, but only one of modes that are alike. */
function distinctScenesOf(install: Install, settings: Settings): Scene[] {
  const plans = new Map<Manifest[], Plan>();
  return settings.releases.flatMap((release) => {
    const rendering = install.renderings?.find(
      (each) => each.release === release && each.namespace !== OTHER_NAMESPACE,
    );
    // Why a chart did not render for a release has been reported, and no verdict is made up for it.
    if (install.renderings && !rendering) return [];
    const { manifests } = rendering ?? install;
    const plan = ensure(plans, manifests, () => planOf(install, settings, manifests));
    const modes = plan.bundle?.modes ?? [undefined];
    return (modesAreAlike(plan) ? modes.slice(0, 1) : modes).map((mode) =>
      stage(plan, { release, mode, uidRange: settings.uidRange }),
    );
  });
}

function withAlikeModes(scene: Scene): Scene[] {
  return [scene, ...alikeModesOf(scene).map((mode) => inAlikeMode(scene, mode))];
}

/** A scene for each release and install mode that the settings ask for. */
export function scenesOf(install: Install, settings: Settings): Scene[] {
  return distinctScenesOf(install, settings).flatMap(withAlikeModes);
}

/** V8 keeps an object literal's getters in its old generation, and the whole install with them. A class shares its own. */
class Scenes {
  /** As `scenes`, without the install modes of which `check` has nothing else to say. */
  readonly distinctScenes: Scene[];
  #scenes: Scene[] | undefined;
  #findings: DraftFinding[] | undefined;

  constructor(distinctScenes: Scene[]) {
    this.distinctScenes = distinctScenes;
  }

  get scenes(): Scene[] {
    return (this.#scenes ??= this.distinctScenes.flatMap(withAlikeModes));
  }

  /** Other commands have rules of their own, and never ask. */
  get findings(): DraftFinding[] {
    return (this.#findings ??= mergeFindings(this.distinctScenes, RULES));
  }
}

export function judge(install: Install, settings: Settings): Judgement {
  const distinctScenes = distinctScenesOf(install, settings);
  const newest = distinctScenes.at(-1) as Scene;
  const { plan } = newest;
  const rows = rowsOf(distinctScenes);
  return Object.assign(new Scenes(distinctScenes), {
    plan,
    rows,
    workloads: rows.map(({ verdict }) => verdict),
    summary: summaryOf(newest),
    problems: plan.operandProblems,
    assumptions: [...assumptionsOf(newest), ...imageAssumptions(newest), ...sourceAssumptions(newest)],
    unresolved: unresolvedIn(newest),
    parameters: plan.parameters,
    hasSubstance:
      plan.operands.length > 0 ||
      Boolean(settings.source?.binaries.length) ||
      plan.manifests.some(
        ({ object }) => isJudged(object) && !['Namespace', 'CustomResourceDefinition'].includes(object.kind),
      ),
  });
}
