import { groupBy, unique } from '../../core/collections.js';
import type { Install } from '../../core/install.js';
import type { FieldSource, Manifest, Place } from '../../core/manifest.js';

export const allManifestsOf = ({ manifests, renderings = [] }: Install): Manifest[] => [
  ...manifests,
  ...renderings.flatMap((each) => each.manifests),
];

/** The sources of one deployer as one install, which goes by the first that is a chart. */
export function merged(parts: readonly Install[]): Install {
  if (parts.length === 1) return parts[0]!;
  const first = parts.find(({ renderings }) => renderings) ?? parts[0]!;
  const manifestsOn = (release: string): Manifest[] =>
    parts.flatMap((part) => (part.renderings?.find((each) => each.release === release) ?? part).manifests);
  const renderings = first.renderings?.map((each) => ({ ...each, manifests: manifestsOn(each.release) }));
  const owners = new Map(parts.flatMap((part) => allManifestsOf(part).map(({ origin }) => [origin.document, part])));
  const trace: Install['trace'] = async (places) => {
    const sources = new Map<Place, FieldSource>();
    for (const [part, own] of groupBy(places, ({ document }) => owners.get(document)))
      for (const [index, source] of ((await part?.trace?.(own)) ?? []).entries()) sources.set(own[index]!, source);
    return places.map((place) => sources.get(place) ?? { position: { file: place.document.file } });
  };
  const whole: Install = {
    name: first.name,
    type: first.type === 'bundle' ? 'kustomization' : first.type,
    files: unique(parts.flatMap(({ files }) => files)),
    manifests: renderings?.at(-1)?.manifests ?? parts.flatMap(({ manifests }) => manifests),
    renderings,
    upgradeTemplates: new Set(parts.flatMap(({ upgradeTemplates = [] }) => [...upgradeTemplates])),
    isPartial: parts.some(({ isPartial }) => isPartial),
    problems: parts.flatMap(({ problems = [] }) => problems),
    unjudged: parts.flatMap(({ unjudged = [] }) => unjudged),
    assumptions: parts.flatMap(({ assumptions = [] }) => assumptions),
    trace,
    openEditor: async (session) => (await import('./fix/merged-editor.js')).mergedEditor(whole, parts, session),
  };
  return whole;
}
