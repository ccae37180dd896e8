import { placeOf } from '../../../core/manifest.js';
import { shellWord } from '../../../core/phrases.js';
import type { Rule } from '../../rule.js';
import { faultyObject } from '../schema-violations.js';

/** By the field at fault. */
const GENERATOR_HELP: Readonly<Record<string, string>> = {
  generate: 'write generate: expression, which is the only generator',
  from: 'write ranges and a length from 1 to 255, as in [a-z0-9]{8}',
};

export const missingParameter: Rule<'input/missing-parameter'> = {
  id: 'input/missing-parameter',
  level: 'error',
  summary: "A Template's required parameter has no value.",
  leavesUnjudged: true,
  *check({ expanded }) {
    for (const fault of expanded.faults) {
      if (fault.type !== 'missing-parameter') continue;
      const { title, object } = faultyObject(fault);
      const ofGenerator = GENERATOR_HELP[String(fault.path.at(-1))];
      yield {
        title: `${title} in full`,
        label: ofGenerator
          ? `the parameter ${fault.name} cannot be generated`
          : `the required parameter ${fault.name} has no value`,
        help: ofGenerator ?? `pass --param ${shellWord(`${fault.name}=VALUE`)}`,
        subject: fault.name,
        place: placeOf(fault.manifest, fault.path),
        object,
      };
    }
  },
};
