// Replays the answers that real OpenShift API servers gave. Requests are frozen, so changing one fails the test.
import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { type Cluster, createCluster } from '../src/admission/cluster.js';
import { RECORDED_RELEASES } from '../src/releases/names.js';
import type { Fields } from './support/cluster.js';
import {
  decidedFields,
  leaves,
  podSecurityLabels,
  podSecurityWarnings,
  ROOT,
  scenariosIn,
} from './cluster/support/vectors.js';

function answerTo(cluster: Cluster, step: Fields): Fields {
  if (step.authorize) return { allowed: cluster.authorize(step.authorize).allowed };
  if (step.namespace) return { labels: podSecurityLabels(cluster.namespace(step.namespace)?.metadata) };
  const answer = cluster.admit(step.admit);
  if (!answer.allowed) return { allowed: false, code: answer.code, message: answer.message };
  const warnings = podSecurityWarnings(answer.warnings);
  return { allowed: true, fields: decidedFields(answer.object), warnings };
}

test('the releases said to be recorded are those that have vectors', () => {
  expect(readdirSync(ROOT).sort()).toEqual(RECORDED_RELEASES);
});

describe.each(RECORDED_RELEASES)('OpenShift %s', (release) => {
  test.each(readdirSync(new URL(release, ROOT)))('%s', (file) => {
    expect.hasAssertions();
    for (const { id, objects, steps } of scenariosIn(`${release}/${file}`)) {
      const cluster = createCluster({ release, objects });
      for (const [index, step] of steps.entries())
        expect(leaves(answerTo(cluster, step)), `${id}#${index}`).toEqual(leaves(step.expect));
    }
  });
});
