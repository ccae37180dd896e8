// Sends the requests that OpenShift 4.22 answered through a plain API server with `sccout serve`, and compares.
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Fields } from '../support/cluster.js';
import { leaves, same, scenariosIn } from './support/vectors.js';
import { inParallel } from './support/in-parallel.mjs';
import { startReplay } from './support/replay.js';
import { eventually } from './support/serve.mjs';
import { EXCEPTIONS } from './support/vector-exceptions.js';

// The other two, rbac and escalation, are answered by Kubernetes itself.
const REQUEST_FAMILIES = [
  'scc-default',
  'scc-custom',
  'scc-update',
  'scc-run-level',
  'scc-object',
  'pod-security',
  'csi-volume',
  'owner-reference',
];
const scenariosOf = (family: string) => scenariosIn(`4.22/${family}.jsonl.gz`);
const families = new Map(REQUEST_FAMILIES.map((family) => [family, scenariosOf(family)]));
const labelScenarios = scenariosOf('label-sync');

let replay: Awaited<ReturnType<typeof startReplay>>;
beforeAll(async () => {
  replay = await startReplay([...families.values(), labelScenarios].flat());
});
afterAll(() => replay?.stop());

/** A workload's warnings are the API server's own, about a template that only OpenShift's first fills in on trial. */
const compared = ({ object }: Fields, answer: Fields) => (object.kind === 'Pod' ? answer : { ...answer, warnings: [] });

test.each([...families])('%s', async (family, scenarios) => {
  const excepted: Record<string, number> = {};
  const wrong: Fields[] = [];
  let exact = 0;
  for (const scenario of scenarios) {
    const answers = await replay.within(scenario, () =>
      inParallel(scenario.steps, 4, ({ admit }: Fields) => replay.admit(admit)),
    );
    for (const [index, { admit: request, expect: recorded }] of scenario.steps.entries()) {
      const got = answers[index];
      if (same(compared(request, got), compared(request, recorded))) {
        exact++;
        continue;
      }
      const exception = EXCEPTIONS.find(({ explains }) => explains({ scenario, request, recorded, got }));
      if (exception) excepted[exception.name] = (excepted[exception.name] ?? 0) + 1;
      else wrong.push({ id: `${scenario.id}#${index}`, recorded, got });
    }
  }
  console.log(`${family}: ${exact} as recorded, ${wrong.length} wrong, exceptions ${JSON.stringify(excepted)}`);
  expect(wrong.slice(0, 3)).toEqual([]);
  const listed = EXCEPTIONS.flatMap(({ name, counts }) => (counts[family] ? [[name, counts[family]]] : []));
  expect(excepted, 'each exception is needed exactly as often as listed').toEqual(Object.fromEntries(listed));
});

test('label-sync', async () => {
  for (const scenario of labelScenarios) {
    const [{ namespace, expect: recorded }] = scenario.steps;
    const compare = async () =>
      expect(leaves(await replay.labelsOf(namespace)), namespace).toEqual(leaves(recorded.labels));
    await replay.within(scenario, () => eventually(compare, { interval: 20, timeout: 20_000 }));
  }
  console.log(`label-sync: ${labelScenarios.length} as recorded`);
});
