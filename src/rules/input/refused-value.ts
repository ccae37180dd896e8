import { valueAt } from '../../model/field-path.js';
import { refOf, titleOf } from '../../model/object.js';
import type { Rule } from '../rule.js';
import { misfitsIn } from './misfits.js';
import { typeWords } from './type-words.js';

/** `${REPLICAS}`, `$PORT`, `{{ .Size }}`, `<port>`, `__PORT__`, `%PORT%`, `@PORT@`, `MEMORY_LIMIT` */
const PLACEHOLDER = /\$[{(A-Za-z_]|\{\{|^<.+>$|^(?:__|%|@)\w+(?:__|%|@)|^[A-Z]+(?:_[A-Z]+)+$/;

export const refusedValue: Rule = {
  name: 'input/refused-value',
  level: 'error',
  summary: 'A field that does not bear on the verdict has a type that the server would refuse.',
  isSameInEveryMode: true,
  *observe(scene) {
    for (const { manifest, wrongTypes } of misfitsIn(scene)) {
      for (const field of wrongTypes) {
        const value = valueAt(manifest.object, field.path);
        if (typeof value === 'string' && PLACEHOLDER.test(value)) continue;
        const object = refOf(manifest.object);
        yield { title: `the server would refuse ${titleOf(object)}`, object, ...typeWords(manifest, field) };
      }
    }
  },
};
