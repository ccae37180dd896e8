// What v0 offers and v1 does not: narrow install modes, API services and dependencies.
import { unique } from '../../../core/collections.js';
import { jsonIn } from '../../../core/json.js';
import { type Manifest, type Place, placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { valueAt } from '../../../k8s/field-path.js';
import type { Release } from '../../../releases/release.js';
import type { ExpandedInstall } from '../../../simulate/expand.js';
import { type Csv, supportedModes } from '../../../simulate/olm/csv.js';
import type { Refusal } from './refusal.js';

export function* modeRefusals(csv: Manifest<Csv>, { settings }: ExpandedInstall, { has }: Release): Generator<Refusal> {
  const supported = supportedModes(csv.object);
  const asked = settings.olm === 'v1' ? settings.installMode : undefined;
  const modes = asked ? [asked] : supported;
  if (modes.includes('AllNamespaces')) return;
  const previewed = has.olmV1PreviewsModes ? modes.filter((mode) => mode !== 'MultiNamespace') : [];
  yield {
    // Whoever asks for the mode may well have the preview turned on.
    severity: asked && previewed.length > 0 ? 'warning' : undefined,
    subject: 'no AllNamespaces mode',
    label:
      previewed.length > 0
        ? `it installs in AllNamespaces mode, and in ${listed(previewed)} only as a technology preview`
        : `it installs in AllNamespaces mode, ${asked ? `not in ${asked}` : 'which the CSV does not support'}`,
    help: supported.includes('AllNamespaces')
      ? 'leave out --install-mode'
      : 'support AllNamespaces, if the operator can watch every namespace; or install it with a Subscription',
    place: placeOf(csv, ['spec', 'installModes']),
    isAlsoInV0: supported.length === 0,
  };
}

export function* apiServiceRefusals(csv: Manifest<Csv>): Generator<Refusal> {
  if (!csv.object.spec?.apiservicedefinitions?.owned?.length) return;
  yield {
    subject: 'an owned API service',
    label: 'it installs no API services',
    help: 'have the operator register the APIService itself; or install it with a Subscription',
    place: placeOf(csv, ['spec', 'apiservicedefinitions', 'owned']),
  };
}

/** A catalogue turns each list's entries of these types, or else all of them, into properties that v1 refuses. */
interface Declarations {
  value: unknown;
  place: Place;
  types?: readonly string[];
}

const DEPENDENCY_TYPES = ['olm.package', 'olm.gvk', 'olm.constraint'];
const PROPERTY_TYPES = ['olm.package.required', 'olm.gvk.required', 'olm.constraint'];
const NAME_PATHS = [['value', 'packageName'], ['value', 'kind'], ['kind'], ['name']];

function neededIn({ value, types }: Declarations): string[] {
  return (Array.isArray(value) ? value : [])
    .filter((entry) => types?.includes(String(valueAt(entry, ['type']))) ?? true)
    .map((entry) => NAME_PATHS.map((path) => valueAt(entry, path)).find((name) => typeof name === 'string'))
    .map((name) => name ?? 'what a constraint selects');
}

export function* dependencyRefusals(csv: Manifest<Csv>, { install }: ExpandedInstall): Generator<Refusal> {
  const { dependencies, properties } = install.bundleFiles ?? {};
  const lists: (Declarations | undefined)[] = [
    dependencies && { ...dependencies, types: DEPENDENCY_TYPES },
    properties && { ...properties, types: PROPERTY_TYPES },
    {
      value: jsonIn(csv.object.metadata.annotations?.['olm.properties'] ?? '[]'),
      place: placeOf(csv, ['metadata', 'annotations', 'olm.properties']),
      types: PROPERTY_TYPES,
    },
    ...['customresourcedefinitions', 'apiservicedefinitions'].map((field) => {
      const path = ['spec', field, 'required'];
      return { value: valueAt(csv.object, path), place: placeOf(csv, path) };
    }),
  ];
  const declared = lists
    .filter((list) => list !== undefined)
    .map((list) => ({ place: list.place, needed: neededIn(list) }))
    .filter(({ needed }) => needed.length > 0);
  const [first, ...others] = declared;
  if (!first) return;
  yield {
    subject: 'a dependency',
    label: `it resolves no dependencies, and the bundle requires ${listed(unique(declared.flatMap(({ needed }) => needed)))}`,
    help: 'drop the requirement, and tell the admin what to install first; or install it with a Subscription',
    place: first.place,
    related: others.map(({ place }) => ({ place, message: 'it declares dependencies here too' })),
  };
}
