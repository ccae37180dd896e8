import { ensure, unique } from '../model/collections.js';
import type { DraftFinding } from '../model/finding.js';
import type { Rule } from '../rules/rule.js';
import { withDoubts } from './cluster/doubts.js';
import type { Scene } from './scene.js';

/** Runs the rules on every scene, and makes one finding of what several releases or install modes say alike. */
export function mergeFindings<S extends Scene>(scenes: readonly S[], rules: readonly Rule<S>[]): DraftFinding[] {
  const merged = new Map<string, { finding: DraftFinding; scenes: Scene[] }>();
  for (const scene of scenes) {
    for (const rule of rules) {
      if (rule.isSameInEveryMode && scene.staging.mode !== scene.plan.bundle?.modes[0]) continue;
      for (const seen of rule.observe(scene)) {
        const observation = withDoubts(scene, rule.name, seen);
        const {
          place: { document, path },
          severity = rule.level,
          title,
          label,
          object,
        } = observation;
        const key = JSON.stringify([
          rule.name,
          severity,
          title,
          label,
          object?.namespace,
          document.file,
          document.offset,
          path,
        ]);
        const finding = { ...observation, rule: rule.name, severity, releases: [] };
        const entry = ensure(merged, key, () => ({ finding, scenes: [] }));
        // Releases come oldest first, and the newest one's advice and server wording are the most useful.
        if (entry.scenes.at(-1)?.release !== scene.release) entry.finding = finding;
        entry.scenes.push(
          ...(rule.isSameInEveryMode ? scenes.filter(({ release }) => release === scene.release) : [scene]),
        );
      }
    }
  }

  const modesOf = (some: readonly Scene[]): string[] => unique(some.flatMap(({ staging }) => staging.mode ?? []));
  return [...merged.values()].map(({ finding, scenes: seenIn }) => ({
    ...finding,
    releases: unique(seenIn.map(({ release }) => release.name)),
    ...(modesOf(seenIn).length < modesOf(scenes).length && { installModes: modesOf(seenIn) }),
  }));
}
