// Leads the findings of a deployed chart to the user's own values, and words the advice for their deployer.
import { groupBy, unique } from '../../../core/collections.js';
import { changed } from '../../../core/edit.js';
import type { FieldSource, Place, SourcePosition, ValueChange, ValuesGiver } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import type { FieldPath } from '../../../k8s/field-path.js';
import { nameOf } from '../../../k8s/object.js';
import { writtenAt } from '../../editing/written-at.js';
import { setKeyOf } from '../../helm/values.js';
import type { Outcome } from '../install.js';
import { type Asked, partWith, type Route } from '../route.js';
import { type Layer, Layers, type Target } from './layers.js';
import { documentInBlock, generatorFileOf, writtenPlaces } from './places.js';

export const valuesFrom = (changes: readonly ValueChange[]): Record<string, unknown> =>
  changes.reduce((all, { path, value }) => changed(all, path, { op: 'set', value }) as typeof all, {});

const titleOf = ({ manifest: { object } }: Asked): string => `${object.kind}/${nameOf(object)}`;

/** A field as its object's own documentation spells it. */
const fieldOf = ({ path }: Place, ...more: FieldPath): string =>
  setKeyOf([...path.slice(Math.max(0, path.indexOf('spec'))), ...more]);

function whereOf({ into }: Target, layers: Layers): string {
  const { at } = layers.source;
  if (typeof into === 'string') return fieldOf(at, into);
  if (into.document) return into.document.file;
  if (into.given.type === 'set') return fieldOf(at, 'parameters');
  return layers.isOwn(into) ? fieldOf(into.given.at) : 'the ConfigMap of its valuesFrom';
}

function adviceOn(targets: readonly Target[], layers: Layers, asked: Asked): string {
  const groups = groupBy(targets, (each) => `${Boolean(each.isRemoval)} ${whereOf(each, layers)}`);
  const steps = [...groups.values()].map((own) => {
    const [first] = own as [Target];
    const where = whereOf(first, layers);
    if (first.isRemoval)
      return `remove ${listed(unique(own.map(({ path }) => setKeyOf(path))), own.length)} from ${where}`;
    const quote = where.endsWith('parameters') ? '"' : '';
    const settings = own.map(({ path, value }) => `${setKeyOf(path)}: ${quote}${String(value)}${quote}`);
    return `set ${listed(settings, settings.length)} in ${where}`;
  });
  return `for ${titleOf(asked)}, ${steps.join(', and ')}`;
}

function giverOf(layers: Layers, asked: Asked, route: Route): ValuesGiver {
  const { source } = layers;
  return {
    adviceOn(changes) {
      const targets = layers.targetsOf(changes, 'written');
      // A parameter wins over the key that it stands in for, which may therefore stay.
      const isNeeded = (each: Target): boolean =>
        !each.isRemoval || !targets.some((other) => other !== each && other.path === each.path);
      return adviceOn(targets.filter(isNeeded), layers, asked);
    },
    async tried(changes) {
      const values = [...source.values, { type: 'inline', values: valuesFrom(changes), at: source.at } as const];
      const sources = asked.deployed.sources.map((each) => (each === source ? { ...source, values } : each));
      const { install, problems } = await route.load({ ...asked.deployed, sources });
      return problems.length === 0 && install ? { renderings: install.renderings } : undefined;
    },
  };
}

/** The field of the deployer, or of its ConfigMap or Secret, that holds a value or the text with it. */
function holderOf(layer: Layer, layers: Layers, path: FieldPath): Place {
  const { given } = layer;
  return given.type === 'inline' && !given.isText ? layers.within(layer, path) : given.at;
}

async function positionIn(layer: Layer, path: FieldPath, holder: FieldSource, route: Route): Promise<SourcePosition> {
  const { given } = layer;
  const isText = given.type === 'inline' && given.isText && !given.isSecret;
  const document = isText
    ? holder.place
      ? documentInBlock(holder.place)
      : await generatorFileOf(given.at, given.values, route.repository)
    : layer.document;
  return document ? writtenAt({ document, path }).position : holder.position;
}

export async function traceDeployed(
  outcome: Outcome,
  asked: Asked,
  route: Route,
  places: readonly Place[],
  readLayers = Layers.read,
): Promise<FieldSource[]> {
  const sources = (await outcome.install?.trace?.(places)) ?? [];
  const indexes = groupBy([...sources.keys()], (index) => outcome.parts?.[partWith(outcome, places[index]!.document)]);
  for (const [part, own] of indexes) {
    if (!part?.helm) continue;
    const layers = await readLayers(part.helm.source, part.helm.chart, asked, route);
    const giver = giverOf(layers, asked, route);
    const found = own.map((index) => {
      const { value } = sources[index]!;
      const layer = value && layers.winnerOf(value.path);
      return { index, value, layer, holder: layer ? holderOf(layer, layers, value.path) : layers.source.at };
    });
    const written = await writtenPlaces(unique(found.map(({ holder }) => holder)));
    for (const { index, value, layer, holder } of found) {
      const [{ position }, at] = [sources[index]!, written.get(holder)!];
      sources[index] =
        layer && value
          ? {
              position: await positionIn(layer, value.path, at, route),
              value: { ...value, giver, position: undefined },
              also: { ...position, message: `the chart takes ${value.key} here` },
            }
          : {
              position,
              value: value && { ...value, giver },
              also: { ...at.position, message: `${titleOf(asked)} installs the chart` },
            };
    }
  }
  return sources;
}
