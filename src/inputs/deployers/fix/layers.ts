// Which of a deployer's layers of values decides, and where a change to one belongs.
import { join } from 'node:path';
import type { ChartSource, ValuesLayer } from '../../../core/deployed.js';
import { sameValue } from '../../../core/equal.js';
import { type Place, type SourceDocument, type ValueChange } from '../../../core/manifest.js';
import { realPathOf, statsOf } from '../../../host/paths.js';
import { type FieldPath, startsWith, valueAt } from '../../../k8s/field-path.js';
import { isRecord } from '../../../k8s/object.js';
import { type Chart, readChartFile } from '../../helm/chart.js';
import { documentsOf, hasDefault, readValuesFiles } from '../../helm/values.js';
import { asValues } from '../chart.js';
import type { Asked, Route } from '../route.js';
import { writerOf } from './places.js';

export interface Layer {
  given: ValuesLayer;
  values: unknown;
  /** Set for a values file of the user's. */
  document?: SourceDocument;
  /** Set for a file that is the chart's own. */
  isDefault?: boolean;
}

/** Where a change goes: into a layer, into Argo CD's parameters, or into values that the deployer does not have yet. */
export interface Target extends ValueChange {
  into: Layer | 'parameters' | 'values' | 'valuesObject';
  /** Set if taking the key away is enough, since nothing below would show. */
  isRemoval?: boolean;
}

/** Where the value is written; into the deployer's own object; or into its last values file. */
export type Preference = 'written' | 'own' | 'file';

/** Argo CD has parameters, and no post-renderer. Flux has it the other way round. */
export const isArgos = ({ at }: ChartSource): boolean => at.path.at(-1) === 'helm';

async function readLayer(given: ValuesLayer, chart: Chart, { repository }: Route): Promise<Layer[]> {
  if (given.type !== 'file') return [{ given, values: given.type === 'set' ? asValues(given) : given.values }];
  if (given.isInChart) return [{ given, values: readChartFile(chart, given.path).document?.value, isDefault: true }];
  if (!statsOf(given.path) || !repository.holds(given.path)) return [];
  const isDefault = chart.folder !== undefined && realPathOf(given.path) === join(chart.folder, 'values.yaml');
  const { values } = await readValuesFiles([repository.nameOf(given.path)]);
  return documentsOf(values).map(({ value, source }) => ({ given, values: value, document: source, isDefault }));
}

export class Layers {
  readonly source: ChartSource;
  readonly #all: readonly Layer[];
  readonly #chart: Chart;
  readonly #asked: Asked;
  readonly #route: Route;

  static async read(this: void, source: ChartSource, chart: Chart, asked: Asked, route: Route): Promise<Layers> {
    const layers = await Promise.all(source.values.map((given) => readLayer(given, chart, route)));
    return new Layers(source, layers.flat(), chart, asked, route);
  }

  constructor(source: ChartSource, all: readonly Layer[], chart: Chart, asked: Asked, route: Route) {
    [this.source, this.#all, this.#chart, this.#asked, this.#route] = [source, all, chart, asked, route];
  }

  /** The user's layer that gives a value. There is none if the chart's default decides. */
  winnerOf(path: FieldPath): Layer | undefined {
    const winner = this.#all.findLast(({ values }) => valueAt(values, path) !== undefined);
    return winner?.isDefault ? undefined : winner;
  }

  /** Whether the chart gets this value. */
  gives({ path, value }: ValueChange): boolean {
    const found = valueAt(this.winnerOf(path)?.values, path);
    if (found === undefined) return value === null && !this.#hasBelow(path);
    return isRecord(value) ? isRecord(found) : sameValue(found, value);
  }

  /** A field below a place of the deployer's object. A patch of what deploys that object may have set it. */
  below(at: Place, path: FieldPath): Place {
    const { manifest } = this.#asked;
    const { document, path: root } = manifest.origin;
    return at.document === document && startsWith(at.path, root)
      ? writerOf(manifest, [...at.path.slice(root.length), ...path])
      : { document: at.document, path: [...at.path, ...path] };
  }

  /** A value of a layer that is a map in the deployer's object. */
  within({ given }: Layer, path: FieldPath): Place {
    return isArgos(this.source) ? this.below(given.at, path) : this.below(this.source.at, ['values', ...path]);
  }

  isOwn({ given }: Layer): boolean {
    return given.type !== 'file' && (isArgos(this.source) || (given.type === 'inline' && !given.isText));
  }

  targetsOf(changes: readonly ValueChange[], preference: Preference): Target[] {
    const file =
      preference === 'file'
        ? this.#all.findLast((each) => each.document && !each.isDefault && this.#isWritable(each))
        : undefined;
    const needsNull = changes.some(({ path, value }) => value === null && this.#hasBelow(path, this.winnerOf(path)));
    return changes.flatMap((change): Target[] => {
      const winner = this.winnerOf(change.path);
      const isNull = change.value === null;
      const own = (): Target => ({ ...change, into: file ?? this.#ownFor(change, needsNull, preference) });
      if (preference !== 'written' || !winner || !this.#isWritable(winner)) return [own()];
      const removal = { ...change, into: winner, isRemoval: true };
      if (isNull && !this.#hasBelow(change.path, winner)) return [removal];
      return isNull && this.#dropsNull(winner) ? [removal, own()] : [{ ...change, into: winner }];
    });
  }

  /** `kubectl apply` and Argo CD take a null in an Application for a field to delete, so Helm would never see it. */
  #dropsNull({ given }: Layer): boolean {
    return isArgos(this.source) && given.type === 'inline' && !given.isText;
  }

  #ownFor({ value }: ValueChange, needsNull: boolean, preference: Preference): Target['into'] {
    const inline = this.#all.findLast((each) => each.given.type === 'inline' && this.isOwn(each));
    if (!isArgos(this.source)) return 'values';
    const isScalar = value === null || typeof value !== 'object';
    if ((preference === 'own' && isScalar) || (value === null && inline && this.#dropsNull(inline)))
      return 'parameters';
    return inline ?? (needsNull ? 'values' : 'valuesObject');
  }

  #isWritable(layer: Layer): boolean {
    const { given } = layer;
    if (given.type === 'file') return this.#route.isWholeRepository;
    if (given.isSecret) return false;
    if (given.type === 'set') return given.at.path.at(-1) === 'value';
    // A ConfigMap is read again only along with the deployers beside it.
    const readsIt = ({ holder, deployed }: Route): boolean =>
      holder !== this.#route.holder &&
      deployed.sources.some(
        (each) => each.type === 'chart' && each.values.some(({ at }) => at.document === given.at.document),
      );
    return this.isOwn(layer) || (this.#route.isWholeRepository && !this.#route.all.some(readsIt));
  }

  #hasBelow(path: FieldPath, layer?: Layer): boolean {
    const lower = layer ? this.#all.slice(0, this.#all.indexOf(layer)) : this.#all;
    return hasDefault(this.#chart, path) || lower.some(({ values }) => (valueAt(values, path) ?? null) !== null);
  }
}
