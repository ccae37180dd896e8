import type { RuleResult } from '../../core/finding.js';
import { type Manifest, placeOf } from '../../core/manifest.js';
import { formatPath } from '../../k8s/field-path.js';
import { apiViolationsOf } from '../../k8s/schema/objects.js';
import { OTHER_TEXT, OUT_OF_RANGE, type SchemaViolations, type WrongType } from '../../k8s/shape.js';
import { type InputFault, perSimulation, type Simulation } from '../../simulate/simulation.js';

export interface ManifestViolations extends SchemaViolations {
  manifest: Manifest;
}

/** One pass over a simulation's objects serves all the rules that ask. */
export function schemaViolationsIn(simulation: Simulation): ManifestViolations[] {
  return perSimulation(simulation, ['schema violations'], () =>
    simulation.manifests.concat(simulation.expanded.bundle?.csv ?? []).flatMap((manifest) => {
      const violations = apiViolationsOf(manifest.object);
      return violations && violations.wrongTypes.length + violations.unlisted.length > 0
        ? { manifest, ...violations }
        : [];
    }),
  );
}

function adviceFor({ expected, found }: WrongType, inTemplate: boolean): string {
  if (found === OUT_OF_RANGE) return 'write a smaller number';
  if (found === OTHER_TEXT) return 'write a number, and after it at most one of m, k, M, G, T, Ki, Mi, Gi and Ti';
  if (expected === 'a string' && (found === 'a number' || found === 'a boolean')) return 'put the value in quotes';
  return found === 'a string' && !['a list', 'a map'].includes(expected)
    ? `write ${expected}, without quotes${inTemplate ? '; a parameter gives one if it is written ${{NAME}}' : ''}`
    : `write ${expected} here`;
}

export function typeWords(manifest: Omit<Manifest, 'object'>, field: WrongType): Omit<RuleResult, 'title'> {
  const { path, expected, found } = field;
  const subject = formatPath(path.slice(path.findLastIndex((step) => typeof step === 'string'))) || 'the document';
  return {
    label: `${subject} must be ${expected}, not ${found}`,
    help: adviceFor(field, manifest.origin.path.includes('objects')),
    subject,
    place: placeOf(manifest, path),
  };
}

/** The object has not been decoded, so even its name may be of any type. */
export function faultyObject({ manifest: { object } }: InputFault): Pick<RuleResult, 'title' | 'object'> {
  const name: unknown = object.metadata.name;
  if (typeof name !== 'string' || !name) return { title: `a ${object.kind} cannot be judged` };
  return { title: `${object.kind}/${name} cannot be judged`, object: { kind: object.kind, name } };
}
