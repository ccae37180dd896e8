import { dirname, posix } from 'node:path';
import { unique } from '../../../core/collections.js';
import { heldByText } from '../../../core/contents.js';
import type { FoundFile } from '../../../core/input.js';
import type { MainPackage } from '../../../core/main-package.js';
import { type Holds, mostOf } from '../../../core/unjudged.js';
import { readText } from '../../../host/file-text.js';
import type { Project } from '../../../inputs/discovery/project.js';
import { type Asset, objectsOf } from '../../../inputs/operands/assets.js';
import { isInFolder } from '../../../inputs/recipes/names.js';
import { readRecipes } from '../../../inputs/recipes/recipes.js';
import { templateOf } from '../../../k8s/workload.js';
import { mainRunBy } from '../../../simulate/go/matching.js';
import { DEFAULT_NAMESPACE } from '../../../simulate/settings.js';
import type { SourceReader } from '../../../source/go/reading/analyze.js';
import { carriedBy, isInAssetFolder } from '../../../source/go/reading/assets.js';
import { sourcesIn } from './go-source.js';

/** Manifests that a program carries, among which are pods or rights. */
export interface Carried {
  main: MainPackage;
  /** The path of its package, as reports name it. */
  program: string;
  /** The folder that holds them all. */
  folder: string;
  assets: Asset[];
  /** The charts and kustomizations among them, which the code renders with values of its own. */
  packages: string[];
  /** The real paths of all these. */
  paths: string[];
  holds: Holds;
  /** Whether the code could change a pod for OpenShift, or grant it an SCC. */
  knowsOpenShift: boolean;
  isUsed?: boolean;
}

const MAX_ASSET_BYTES = 1024 * 1024;
const MANIFEST = /\.(ya?ml|json|tmpl|tpl|gotmpl|gotpl|goyaml|template)$/i;
const HAS_KIND = /^(?:- )?kind:|"kind" *:/m;
const PACKAGE = /(^|\/)(Chart|kustomization)\.ya?ml$/;
const NOT_AN_OPERAND = /^kind: *["']?(CustomResourceDefinition|ClusterServiceVersion)\b/m;
const KNOWS_OPENSHIFT = /^(?![ \t]*\/\/).{0,500}?(openshift|securitycontextconstraints)/im;

function commonFolder(names: readonly string[]): string {
  let folder = posix.dirname(names[0]!);
  while (!names.every((name) => isInFolder(name, folder))) folder = posix.dirname(folder);
  return folder;
}

/** A program may carry its own install, for a command that prints it. */
function installsItself(assets: readonly Asset[], main: MainPackage, { outline }: SourceReader): boolean {
  return assets
    .filter(({ text }) => /\bkind"?: *["']?Deployment\b/.test(text) && !isInAssetFolder(assets[0]!.name))
    .flatMap((asset) => objectsOf(asset, {}, DEFAULT_NAMESPACE))
    .flatMap(({ object }) => templateOf(object)?.spec.containers ?? [])
    .some((container) => mainRunBy(outline, container, main.home) === main);
}

async function read(files: readonly FoundFile[]): Promise<Asset[]> {
  const assets: Asset[] = [];
  for (const file of files) {
    const text = await readText(file.name, file.path, { maxBytes: MAX_ASSET_BYTES });
    if (typeof text === 'string' && /\bapiVersion"?:/.test(text) && HAS_KIND.test(text)) assets.push({ ...file, text });
  }
  return assets;
}

export async function carriedManifests(project: Project): Promise<Carried[]> {
  const [files, { dockerfiles }] = [project.named(MANIFEST), await project.once(readRecipes)];
  const all: Carried[] = [];
  for (const reader of await project.once(sourcesIn)) {
    const clients = reader.outline.mains.filter(({ isClient }) => isClient);
    // What a tool for the command line carries, people install with it.
    for (const main of clients.filter(
      (each) => each.hasManager || each.dockerfiles.length > 0 || clients.length === 1,
    )) {
      const code = reader.filesOf(main.folder);
      const seen = new Set<FoundFile>();
      for (const set of carriedBy(main, code, dockerfiles, files)) {
        const markers = set.filter(({ name }) => PACKAGE.test(name));
        if (markers.some(({ name }) => !isInAssetFolder(name))) continue;
        const fresh = set.filter((file) => seen.size < seen.add(file).size);
        const found = (await read(fresh)).filter(({ text }) => !NOT_AN_OPERAND.test(text) || heldByText(text));
        const holds = mostOf(found.map(({ text }) => heldByText(text)));
        if (!holds || installsItself(found, main, reader)) continue;
        const folders = unique(markers.map(({ name }) => posix.dirname(name)));
        const isPackaged = ({ name }: FoundFile): boolean => folders.some((folder) => isInFolder(name, folder));
        const assets = found.filter((asset) => !isPackaged(asset) && !NOT_AN_OPERAND.test(asset.text));
        if (assets.length + markers.length === 0) continue;
        all.push({
          main,
          program: posix.join(reader.name, main.folder),
          folder: commonFolder([...assets, ...markers].map(({ name }) => name)),
          assets,
          packages: folders.filter((folder) => !folders.some((other) => other !== folder && isInFolder(folder, other))),
          paths: [
            ...[...assets, ...set.filter(isPackaged)].map(({ path }) => path),
            ...markers.map(({ path }) => dirname(path)),
          ],
          holds,
          knowsOpenShift: code.some(
            ({ text }) => /openshift|securitycontextcon/i.test(text) && KNOWS_OPENSHIFT.test(text),
          ),
        });
      }
    }
  }
  return all;
}
