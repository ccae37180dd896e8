import type { Release } from '../../../releases/release.js';
import { changed, type Difference, type Field, lostValues, newlyRequired, tighterLimits } from './schemas.js';

/** The preflight refuses every change to these, even one that loosens the schema or lies deep within them. */
const FROZEN = [
  ...`default format title example externalDocs pattern nullable exclusiveMinimum exclusiveMaximum multipleOf uniqueItems
    allOf anyOf oneOf not additionalProperties`.split(/\s+/),
  ...'preserve-unknown-fields embedded-resource int-or-string list-map-keys list-type map-type validations'
    .split(' ')
    .map((name) => `x-kubernetes-${name}`),
];

/** What OLM v1's CRD upgrade safety check refuses of a field. It compares the schemas, and looks at no resource. */
export function refusalsOf({ old, now }: Field, { has }: Release): Difference[] {
  if (!now) return [{ words: 'is removed' }];
  const retyped = changed('type', old, now);
  if (retyped.length > 0) return retyped;
  const frozen = has.olmV1IgnoresDescriptions ? FROZEN : [...FROZEN, 'description'];
  return [
    ...newlyRequired(old, now),
    ...lostValues(old, now),
    ...tighterLimits(old, now),
    ...frozen.flatMap((keyword) => changed(keyword, old, now)),
  ];
}
