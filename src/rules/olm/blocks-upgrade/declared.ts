import { uniqueBy } from '../../../core/collections.js';
import { jsonIn } from '../../../core/json.js';
import { type Manifest, type Place, placeOf } from '../../../core/manifest.js';
import { isRecord } from '../../../k8s/object.js';
import type { ExpandedInstall } from '../../../simulate/expand.js';

export const PROPERTY = 'olm.maxOpenShiftVersion';
const ANNOTATION = 'olm.properties';

export interface Declared {
  /** The value as the JSON text that OLM gets. */
  json: string;
  place: Place;
  /** Set if YAML has made a number of it, and so dropped any zero at its end. */
  isYamlNumber?: boolean;
}

const isLimit = (property: unknown): property is Record<string, unknown> =>
  isRecord(property) && property.type === PROPERTY;

export const annotationPlace = (csv: Manifest): Place => placeOf(csv, ['metadata', 'annotations', ANNOTATION]);

/** Nothing, if the annotation is meant to set the limit and operator-registry cannot parse it. */
export function declaredInCsv(csv: Manifest): Declared[] | undefined {
  const text = csv.object.metadata.annotations?.[ANNOTATION];
  if (!text?.includes(PROPERTY)) return [];
  if (!Array.isArray(jsonIn(text))) return undefined;
  // OLM reads a number as it is written, so 4.10 must not become 4.1.
  const properties = jsonIn(text.replaceAll(/("value"\s*:\s*)(-?\d[\d.eE+-]*)/g, '$1"","written":"$2"'));
  return (Array.isArray(properties) ? properties : []).filter(isLimit).map(({ value = null, written }) => ({
    json: typeof written === 'string' ? written : JSON.stringify(value),
    place: annotationPlace(csv),
  }));
}

/** operator-registry joins both places, and drops only exact repeats. */
export function declaredLimits({ install }: ExpandedInstall, inCsv: readonly Declared[]): Declared[] {
  const file = install.bundleFiles?.properties;
  const inFile = (file?.value ?? []).flatMap((property, at): Declared[] => {
    if (!file || !isLimit(property)) return [];
    const place = { document: file.place.document, path: [...file.place.path, at, 'value'] };
    return [{ json: JSON.stringify(property.value ?? null), place, isYamlNumber: typeof property.value === 'number' }];
  });
  // A catalogue's entry repeats the CSV's number, and parsing it has dropped any zero at its end.
  return uniqueBy([...inCsv, ...inFile], ({ json }) => Number(json) || json);
}
