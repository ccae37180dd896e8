import { ensure, unique } from '../model/collections.js';
import type { DraftFinding, Observation } from '../model/finding.js';
import type { Rule } from '../rules/rule.js';
import { withDoubts } from './cluster/doubts.js';
import type { InstallMode } from './olm/install-modes.js';
import type { Scene } from './scene.js';

interface Merged {
  rule: Pick<Rule, 'name' | 'level'>;
  observation: Observation;
  scenes: Scene[];
}

function keyOf(rule: Merged['rule'], { place, severity = rule.level, title, label, object }: Observation): string {
  const { document, path } = place;
  return [rule.name, severity, title, label, object?.namespace, document.file, document.offset, ...path].join('\0');
}

function modesOf(scenes: readonly Scene[]): InstallMode[] {
  return unique(scenes.map(({ staging }) => staging.mode)).filter((mode) => mode !== undefined);
}

/** Runs the rules on every scene, and makes one finding of what several releases or install modes say alike. */
export function mergeFindings<S extends Scene>(scenes: readonly S[], rules: readonly Rule<S>[]): DraftFinding[] {
  const merged = new Map<string, Merged>();
  const observeWith = (rule: Rule<S>, scene: S): void => {
    for (const seen of rule.observe(scene)) {
      const observation = withDoubts(scene, rule.name, seen);
      const entry = ensure(merged, keyOf(rule, observation), (): Merged => ({ rule, observation, scenes: [] }));
      // Releases come oldest first, and the newest one's advice and server wording are the most useful.
      if (entry.scenes.at(-1)?.release !== scene.release) entry.observation = observation;
      if (rule.isSameInEveryMode) entry.scenes.push(...scenes.filter(({ release }) => release === scene.release));
      else entry.scenes.push(scene);
    }
  };
  for (const scene of scenes) {
    const { sameAs, staging, plan } = scene;
    if (sameAs) {
      for (const entry of merged.values()) if (entry.scenes.includes(sameAs)) entry.scenes.push(scene);
      continue;
    }
    for (const rule of rules)
      if (!rule.isSameInEveryMode || staging.mode === plan.bundle?.modes[0]) observeWith(rule, scene);
  }

  const allModes = modesOf(scenes);
  return [...merged.values()].map(({ rule, observation, scenes: seenIn }) => {
    const modes = modesOf(seenIn);
    const finding: DraftFinding = {
      ...observation,
      rule: rule.name,
      severity: observation.severity ?? rule.level,
      releases: unique(seenIn.map(({ release }) => release.name)),
    };
    if (modes.length < allModes.length) finding.installModes = modes;
    return finding;
  });
}
