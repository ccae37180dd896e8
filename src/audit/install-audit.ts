import { alikeModesOf, inAlikeMode } from '../judge/olm/modes-alike.js';
import type { Scene } from '../judge/scene.js';
import type { AuditVerdict, Goal } from '../model/audit.js';
import { groupBy } from '../model/collections.js';
import type { Source } from './holdings.js';
import { fewestRemovals } from './lowering.js';
import { type AuditedScene, auditScene } from './scene-audit.js';
import type { Step } from './search.js';
import { isPlatforms } from './territory.js';
import { rankOf, verdictOf } from './verdict.js';

export interface ModeAudit {
  scene: AuditedScene;
  safest: boolean;
  paths: { goal: Goal; steps: Step[] }[];
  lowering?: { to: AuditVerdict; remove: Source[] };
}

function pathsOf({ paths }: AuditedScene): ModeAudit['paths'] {
  const goals: Goal[] = ['cluster-admin', 'node', paths.secrets ? 'secrets' : 'tenants'];
  return goals.flatMap((goal) => (paths[goal] ? { goal, steps: paths[goal] } : []));
}

function loweringOf({ board, paths, unbound }: AuditedScene): ModeAudit['lowering'] {
  const removals = fewestRemovals(board, paths);
  return removals && { to: verdictOf(removals.remaining, unbound), remove: removals.sources };
}

/**
 * Whether the namespaces that an operator would watch open no way that its own does not: it has the same rules there,
 * and they hold nothing. That fails if its own namespace is no ordinary project.
 */
function targetsAddNothing({ plan, staging, namespaces }: Scene): boolean {
  const labels = namespaces.find(({ object }) => object.metadata.name === plan.namespace)?.object.metadata.labels;
  return staging.mode === 'OwnNamespace' && !isPlatforms(plan.namespace) && Object.keys(labels ?? {}).length === 0;
}

function auditModes(scene: Scene, ownNamespaces: readonly string[]): AuditedScene[] {
  const first = auditScene(scene, ownNamespaces);
  const others = alikeModesOf(scene).map((mode) =>
    mode !== 'AllNamespaces' && targetsAddNothing(scene)
      ? { ...first, staging: { ...first.staging, mode }, sameAs: first }
      : auditScene(inAlikeMode(scene, mode), ownNamespaces),
  );
  return [first, ...others];
}

/** Audits an install's distinct scenes in every mode, and picks for each release the narrowest mode with the lowest verdict. */
export function auditInstall(scenes: readonly Scene[], ownNamespaces: readonly string[]): ModeAudit[] {
  const audited = scenes.flatMap((scene) => auditModes(scene, ownNamespaces));
  return [...groupBy(audited, ({ release }) => release).values()].flatMap((modes) => {
    const [safest] = modes.toSorted((a, b) => rankOf(a.verdict) - rankOf(b.verdict));
    return modes.map((scene) => ({
      scene,
      safest: scene === safest,
      paths: pathsOf(scene),
      lowering: scene === safest ? loweringOf(scene) : undefined,
    }));
  });
}
