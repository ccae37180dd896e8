import { dirname, posix } from 'node:path';
import { addTo, ensure, unique } from '../../core/collections.js';
import type { FoundFile } from '../../core/input.js';
import type { Manifest } from '../../core/manifest.js';
import { readText } from '../../host/file-text.js';
import { selfAndAncestors } from '../../host/paths.js';
import { CSV_FILE, type Project } from '../discovery/project.js';
import { sortByAge } from '../discovery/versions.js';
import { CHART_FILE } from '../helm/names.js';
import { parseFile } from '../parsing/classify.js';
import { hasTemplateSyntax, unfilledField } from '../parsing/templates.js';

const KIND = /^kind: *["']?(\w+)/gm;
/** Under such a path, files that differ in a version are samples for several versions of the operand, and none is old. */
const SAMPLES = /sample|example/i;

/** The YAML files of a project, by the kinds that they hold. A file is parsed only when one of its kinds is asked for. */
export class ShippedObjects {
  readonly #files = new Map<string, FoundFile[]>();
  readonly #charts = new Map<string, FoundFile[]>();
  readonly #parsed = new Map<FoundFile, Promise<Manifest[]>>();

  /** The manifests of old releases are left out, and so are a bundle's files: they are read as an install, and there may be thousands. */
  static async of(this: void, project: Project): Promise<ShippedObjects> {
    const shipped = new ShippedObjects();
    const bundles = new Set(project.named(CSV_FILE).map(({ path }) => dirname(path)));
    const charts = new Map(
      project
        .named(/^Chart\.yaml$/)
        .map(({ name, path, reach }) => [
          dirname(path),
          { name: name.slice(0, -CHART_FILE.length - 1) || '.', path: dirname(path), reach },
        ]),
    );
    const files = project.named(/(?<!^annotations)\.ya?ml$/i).filter(({ path }) => !bundles.has(dirname(path)));
    const roots = project.roots.map(({ name }) => name);
    const { old } = sortByAge(
      files.filter(({ name }) => !SAMPLES.test(nameWithin(project, name))),
      roots,
    );
    // An old version's folder stays, since an install in it may have been asked for, and needs what lies beside it.
    for (const file of files.filter(({ name }) => old.get(name) !== name)) {
      const text = await readText(file.name, file.path);
      if (typeof text !== 'string') continue;
      const templates = selfAndAncestors(file.path).find(
        (folder) => folder.endsWith('templates') && charts.has(dirname(folder)),
      );
      const chart = templates === undefined ? undefined : charts.get(dirname(templates));
      for (const kind of unique([...text.matchAll(KIND)].map((match) => match[1]!)))
        addTo(chart ? shipped.#charts : shipped.#files, kind, chart ?? file);
    }
    return shipped;
  }

  has(kind: string): boolean {
    return this.#files.has(kind) || this.#charts.has(kind);
  }

  /** The objects of a kind that stand in plain files. */
  async written(kind: string): Promise<Manifest[]> {
    const manifests: Manifest[] = [];
    for (const file of this.#files.get(kind) ?? [])
      manifests.push(...(await ensure(this.#parsed, file, () => plainObjectsIn(file))));
    return manifests.filter(({ object }) => object.kind === kind);
  }

  /** The charts with a template of a kind. */
  chartsWith(kind: string): FoundFile[] {
    return unique(this.#charts.get(kind) ?? []);
  }
}

async function plainObjectsIn(file: FoundFile): Promise<Manifest[]> {
  const { text, manifests } = parseFile(file, await readText(file.name, file.path));
  return hasTemplateSyntax(text) ? manifests.filter(({ object }) => !unfilledField(object)) : manifests;
}

/** A file's name from the given folder down, since the folders above say nothing of what it is for. */
export function nameWithin({ roots }: Project, name: string): string {
  return roots.map((root) => posix.relative(root.name, name)).find((rest) => !rest.startsWith('..')) ?? name;
}
