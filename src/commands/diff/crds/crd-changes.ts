import { isDefinition } from '../../../admission/state/cluster-state.js';
import { groupBy } from '../../../core/collections.js';
import { type Manifest, placeOf } from '../../../core/manifest.js';
import { clipped, counted } from '../../../core/phrases.js';
import { type FieldPath, valueAt } from '../../../k8s/field-path.js';
import { nameOf } from '../../../k8s/object.js';
import type { Simulation } from '../../../simulate/simulation.js';
import type { DraftChange } from '../changes/change.js';
import { byStability, type CrdVersion, versionsOf } from './definition.js';
import { type Difference, type Field, fieldsOf, shown } from './schemas.js';
import { narrowingsOf } from './v0-validation.js';
import { refusalsOf } from './v1-preflight.js';

interface CrdChange {
  type: Extract<DraftChange['type'], `crd-${string}`>;
  message: string;
  path: FieldPath;
}

/** A difference, with its field's name and its place in the new CRD. */
interface Found extends Difference {
  field: string;
  path: FieldPath;
}

function differences(
  old: CrdVersion,
  now: CrdVersion,
  intoMaps: boolean,
  find: (field: Field) => Difference[],
): Found[] {
  const root = { name: '', path: now.schemaPath, old: old.schema, now: now.schema };
  const found: Found[] = [];
  for (const field of fieldsOf(root, intoMaps))
    for (const difference of find(field)) {
      const path = difference.keyword ? [...field.path, difference.keyword] : field.path;
      found.push({ ...difference, field: clipped(field.name, 120) || 'the resource', path });
    }
  return found;
}

/** An embedded pod spec changes in hundreds of fields at once, so those that change alike make one entry. */
function summarised(version: string, found: readonly Found[], type: CrdChange['type']): CrdChange[] {
  return [...groupBy(found, ({ words, isUndecided }) => `${words} ${Boolean(isUndecided)}`).values()].map((alike) => {
    const { field, words, path, isUndecided } = alike[0]!;
    const others = alike.length > 1 ? `, like ${counted(alike.length - 1, 'other field')}` : '';
    return { type: isUndecided ? 'crd-undecided' : type, message: `in ${version}: ${field} ${words}${others}`, path };
  });
}

function removedVersions(old: readonly CrdVersion[], now: readonly CrdVersion[]): CrdChange[] {
  return old
    .filter(({ name }) => !now.some((version) => version.name === name))
    .map(({ name, storage }) => ({
      type: storage ? 'crd-refused' : 'crd-undecided',
      message: storage
        ? `drops ${name}, in which its resources are stored`
        : `drops ${name}, which must not be among the cluster's status.storedVersions`,
      path: ['spec', 'versions'],
    }));
}

/** Without a conversion webhook, v1 also takes each served version for an upgrade of the less stable ones. */
function servedChanges(old: readonly CrdVersion[], now: readonly CrdVersion[], { release }: Simulation): CrdChange[] {
  const pairsOf = (versions: readonly CrdVersion[]): Map<string, Found[]> => {
    const served = versions.filter((version) => version.served).sort(byStability);
    return new Map(
      served.flatMap((a, index) =>
        served
          .slice(index + 1)
          .map((b) => [`${a.name} and ${b.name}`, differences(a, b, false, (field) => refusalsOf(field, release))]),
      ),
    );
  };
  const keyOf = ({ field, words }: Found): string => `${field} ${words}`;
  const earlier = release.has.olmV1ForgivesOldDifferences ? pairsOf(old) : undefined;
  return [...pairsOf(now)].flatMap(([pair, found]) => {
    const known = new Set(earlier?.get(pair)?.map(keyOf));
    const [first, ...others] = found.filter((each) => !known.has(keyOf(each)));
    if (!first) return [];
    const more = others.length > 0 ? `, with ${counted(others.length, 'other difference')}` : '';
    const message = `serves ${pair} with no conversion webhook, and between them ${keyOf(first)}${more}`;
    return { type: 'crd-refused', message, path: first.path };
  });
}

/** Comparing all pairs of served versions takes a time that grows with the square of their number. */
const MOST_VERSIONS = 30;

function changesOf(before: Manifest, after: Manifest, simulation: Simulation): CrdChange[] {
  const { release, expanded } = simulation;
  const isV1 = expanded.settings.olm === 'v1';
  const isSame = before.origin.document.text === after.origin.document.text;
  if (isSame && (!isV1 || release.has.olmV1ForgivesOldDifferences)) return [];
  const [old, now] = [versionsOf(before), versionsOf(after)];
  if (!old || !now || Math.max(old.length, now.length) > MOST_VERSIONS) {
    const reason =
      old && now ? `it has over ${MOST_VERSIONS} versions` : `the ${old ? 'new' : 'old'} schema is not valid YAML`;
    return [{ type: 'crd-undecided', message: `was not compared, as ${reason}`, path: ['spec'] }];
  }
  const [from, to] = [before, after].map(({ object }) => valueAt(object, ['spec', 'scope']) ?? 'Namespaced');
  const changes = removedVersions(old, now);
  if (from !== to)
    changes.push({
      type: 'crd-refused',
      message: `has the scope ${shown(to)}, and had ${shown(from)}`,
      path: ['spec', 'scope'],
    });

  const hasWebhook = valueAt(after.object, ['spec', 'conversion', 'strategy']) === 'Webhook';
  for (const version of now) {
    const was = old.find(({ name }) => name === version.name);
    if (was && isV1) {
      const found = differences(was, version, false, (field) => refusalsOf(field, release));
      changes.push(...summarised(version.name, found, 'crd-refused'));
    } else if (was?.served && version.served && !(hasWebhook && release.has.olmTrustsConversionWebhooks)) {
      changes.push(...summarised(version.name, differences(was, version, true, narrowingsOf), 'crd-narrowed'));
    }
  }
  const isConverted = expanded.bundle?.csv.object.spec?.webhookdefinitions?.some(
    ({ type, conversionCRDs }) => type === 'ConversionWebhook' && conversionCRDs?.includes(nameOf(after.object)),
  );
  return isV1 && !hasWebhook && !isConverted ? [...changes, ...servedChanges(old, now, simulation)] : changes;
}

const crdsOf = ({ expanded }: Simulation): Map<string, Manifest> =>
  new Map(expanded.manifests.flatMap((each) => (isDefinition(each.object) ? [[nameOf(each.object), each]] : [])));

/** What OLM's check of CRDs holds against an upgrade from one bundle to another. A CRD that is dropped just stays. */
export function crdChanges(before: Simulation, after: Simulation): DraftChange[] {
  if (!before.expanded.bundle || !after.expanded.bundle) return [];
  const old = crdsOf(before);
  return [...crdsOf(after)].flatMap(([name, crd]) => {
    const was = old.get(name);
    return (was ? changesOf(was, crd, after) : []).map(({ type, message, path }) => ({
      type,
      grows: false,
      subject: name,
      message,
      place: placeOf(crd, path),
    }));
  });
}
