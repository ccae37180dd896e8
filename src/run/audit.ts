import { auditInstall, type ModeAudit } from '../audit/install-audit.js';
import type { Step } from '../audit/search.js';
import { unseenRoles } from '../audit/unseen-roles.js';
import { listed } from '../model/phrases.js';
import { CLUSTER_RULES } from '../rules/cluster/all.js';
import { restartSentences } from '../rules/cluster/restart-sentences.js';
import { missingRole } from '../rules/rbac/missing-role.js';
import { titleOf } from '../model/object.js';
import type { Rule } from '../rules/rule.js';
import { rankOf } from '../audit/verdict.js';
import { actorWords, placeOfUse, stepWords } from '../audit/words.js';
import { mergeFindings } from '../judge/merge-findings.js';
import type { AuditReport, InstallAudit, PathStep } from '../model/audit.js';
import { compareText, groupBy, unique } from '../model/collections.js';
import type { Place } from '../model/manifest.js';
import type { Position } from '../model/report.js';
import { RULES } from '../rules/all.js';
import { AUDIT_RULES } from '../rules/audit/all.js';
import { bareCluster, configured, type JudgedInstall, judgeInstalls } from './judged-installs.js';
import type { CheckOptions } from './options.js';
import { policyOf } from './policy.js';
import { detached, ReportBuilder } from './report-builder.js';
import { sourcesOf } from './sources.js';
import { clusterSuffices, hasInput } from './targets.js';

export type AuditOptions = Omit<CheckOptions, 'explain'>;

/** The findings of `check` that mean some of an install's rights went unseen. */
const BLIND_SPOTS = RULES.filter(
  ({ name, leavesUnjudged }) =>
    leavesUnjudged || ['input/duplicate', 'input/api-version', 'input/install-mode'].includes(name),
);

/** To `check`, a binding to a missing role grants nothing. To an admin, whose cluster may have it, it may grant anything. */
const UNSEEN_ROLE: Rule = {
  ...missingRole,
  observe: (scene) =>
    [...missingRole.observe(scene)].map((seen) =>
      seen.object && !seen.subject?.startsWith('roleRef.')
        ? {
            ...seen,
            severity: 'warning',
            title: `${titleOf(seen.object)} was not judged, so the verdict may be too mild`,
          }
        : seen,
    ),
};

const someOrNone = (items: string[]): string[] | undefined => (items.length > 0 ? items : undefined);

function lowerLimits(audits: readonly InstallAudit[]): string[] {
  return unique(
    audits.flatMap(({ install, verdict, unseenRoles: roles }) =>
      roles && verdict !== 'as good as cluster admin'
        ? `${install} may reach further than its verdict says: it binds ${listed(roles)}, whose rules are not in the input.`
        : [],
    ),
  );
}

/** A refused workload runs only after a further grant, which the verdict cannot count. */
function awaitedGrants(audits: readonly InstallAudit[], workloads: AuditReport['workloads']): string[] {
  const confined = new Set(
    audits.flatMap(({ install, verdict }) => (verdict === 'confined to its namespaces' ? install : [])),
  );
  const refused = unique(workloads.filter(({ admitted, install }) => !admitted && confined.has(install)).map(titleOf));
  return refused.length > 0
    ? [
        `Refused as installed: ${listed(refused)}. A grant that admits them may widen the verdict; sccout check says what they need.`,
      ]
    : [];
}

function pathStep(step: Step, position: Position | undefined): PathStep {
  const { actor, permission, holding } = step.use;
  return {
    actor: actorWords(actor),
    message: stepWords(step),
    ...position,
    request: holding.held && { user: actor.user, ...permission },
  };
}

async function located(audits: readonly ModeAudit[], { name, install }: JudgedInstall): Promise<InstallAudit[]> {
  const stepPlaces = new Map<Step, Place | undefined>();
  for (const { paths } of audits)
    for (const { steps } of paths) for (const step of steps) stepPlaces.set(step, placeOfUse(step.use));
  const removals = audits.flatMap(({ lowering }) => lowering?.remove.map(({ place }) => place) ?? []);
  const sourceOf = await sourcesOf(
    [...stepPlaces.values(), ...removals].filter((place) => place !== undefined),
    install,
  );
  const positionOf = (place: Place): Position => ({ ...sourceOf(place).position, excerpt: undefined });

  return audits.map(({ scene, safest, paths, lowering }) => ({
    install: name,
    release: scene.release.name,
    installMode: scene.staging.mode,
    verdict: scene.verdict,
    safest,
    unbound: scene.unbound || undefined,
    unseenRoles: someOrNone(unseenRoles(scene)),
    paths: paths.map(({ goal, steps }) => ({
      goal,
      steps: steps.map((step) => {
        const place = stepPlaces.get(step);
        return pathStep(step, place && positionOf(place));
      }),
    })),
    lowering: lowering && {
      to: lowering.to,
      remove: lowering.remove
        .map(({ place, description }) => ({ ...positionOf(place), message: description }))
        .sort((a, b) => compareText(a.file, b.file) || (a.line ?? 0) - (b.line ?? 0)),
    },
  }));
}

/** Installs by the verdict of their safest mode, the widest first; among equals, those that are hardest to lower. */
function ranked(audits: readonly InstallAudit[]): InstallAudit[] {
  const weigh = (rows: readonly InstallAudit[]): [number, number] => {
    const { verdict, lowering } = rows.findLast(({ safest }) => safest) as InstallAudit;
    return [rankOf(verdict), lowering?.remove.length ?? Number.MAX_SAFE_INTEGER];
  };
  return [...groupBy(audits, ({ install }) => install).values()]
    .map((rows) => ({ rows, weight: weigh(rows) }))
    .sort((a, b) => b.weight[0] - a.weight[0] || b.weight[1] - a.weight[1])
    .flatMap(({ rows }) => rows);
}

/** Says how far each install under the paths reaches in a shared cluster. Bad options throw a UsageError. */
export async function audit(given: AuditOptions): Promise<AuditReport> {
  const options = await configured(given, { withPods: true });
  const builder = new ReportBuilder(options);
  const policy = await policyOf(options);
  const audits: InstallAudit[] = [];
  for await (const judged of hasInput(options) || !clusterSuffices(options) ? judgeInstalls(options) : []) {
    if ('skipped' in judged) builder.addSkipped(judged.skipped);
    else if ('problem' in judged) builder.addProblem(judged.problem);
    else {
      const { distinctScenes, hasSubstance } = judged.judgement;
      const modes = hasSubstance ? auditInstall(distinctScenes, judged.target.options.ownNamespaces ?? []) : [];
      await builder.addInstall(judged, [
        ...mergeFindings(
          modes.map(({ scene }) => scene),
          AUDIT_RULES,
        ),
        ...mergeFindings(distinctScenes, [...BLIND_SPOTS, UNSEEN_ROLE]),
      ]);
      audits.push(...detached(await located(modes, judged)));
    }
  }
  if (options.loadedCluster) {
    const { scenes } = bareCluster(options).judgement;
    await builder.addCluster(mergeFindings(scenes, CLUSTER_RULES), restartSentences(scenes));
  }
  const report = builder.finish(policy);
  return {
    ...report,
    assumptions: [...report.assumptions, ...lowerLimits(audits), ...awaitedGrants(audits, report.workloads)],
    audits: ranked(audits),
  };
}
