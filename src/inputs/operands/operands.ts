import { join, posix } from 'node:path';
import { ensure, groupBy, sortedSet, uniqueBy } from '../../core/collections.js';
import type { FoundFile, RenderOptions } from '../../core/input.js';
import type { InputError, Operands } from '../../core/install.js';
import { counted, listed, shellWord } from '../../core/phrases.js';
import { diskProblem, readText } from '../../host/file-text.js';
import { host } from '../../host/host.js';
import { byName, nameOfPath, realPathOf, statsOf } from '../../host/paths.js';
import { isCandidateFile, skipReasonOfName } from '../discovery/skip-rules.js';
import { CHART_FILE } from '../helm/names.js';
import { classifyLoose, parseFile } from '../parsing/classify.js';
import { hasTemplateSyntax } from '../parsing/templates.js';
import type { ChartOperands } from './chart-operands.js';
import { type Lookup, lookupIn } from './go-template-values.js';
import type { FilledFile, Missing } from './operand-template.js';

const TEMPLATE_FILE = /\.(?:tmpl|tpl|gotmpl|gotpl|goyaml|template)$/i;
const PACKAGED_CHART = /\.(?:tgz|tar\.gz)$/;

/** Unlike the walk for installs, this one takes templates, and knows no bundles. */
function findOperandFiles(paths: readonly string[]): {
  files: FoundFile[];
  charts: FoundFile[];
  problems: InputError[];
} {
  const seen = new Set<string>();
  const files: FoundFile[] = [];
  const charts: FoundFile[] = [];
  const problems: InputError[] = [];

  const visit = (name: string, reach: FoundFile['reach']): void => {
    const path = realPathOf(name);
    const own = posix.basename(name);
    const isWanted = reach === 'named' || isCandidateFile(own) || TEMPLATE_FILE.test(own);
    if (seen.has(path) || (reach === 'walked' && own.startsWith('.'))) return;
    let isFolder = false;
    try {
      isFolder = host().stat(path).isDirectory();
      if (isFolder ? reach === 'walked' && skipReasonOfName(own, true) : !isWanted) return;
      seen.add(path);
      if (isFolder ? statsOf(join(path, CHART_FILE)) : PACKAGED_CHART.test(own)) charts.push({ name, path, reach });
      else if (isFolder)
        for (const child of host().list(path).sort(byName)) visit(posix.join(name, child.name), 'walked');
      else files.push({ name, path, reach });
    } catch (error) {
      if (isWanted || isFolder) problems.push(diskProblem(name, error));
    }
  };

  for (const path of paths) visit(path && nameOfPath(path), 'named');
  return { files: files.sort(byName), charts, problems };
}

interface OperandFile {
  /** The text of a template; empty for any other file. */
  template: string;
  read: (lookup: Lookup) => FilledFile;
}

const NOTHING: FilledFile = { manifests: [], problems: [], missing: [], assumed: [], withholdsAccess: false };

async function loadFile(file: FoundFile): Promise<OperandFile> {
  const text = await readText(file.name, file.path);
  if (typeof text !== 'string' || !hasTemplateSyntax(text)) {
    const { manifests, problems } = await classifyLoose(parseFile(file, text));
    return { template: '', read: () => ({ ...NOTHING, manifests, problems }) };
  }
  // Operators keep the templates of configuration files beside those of objects.
  if (file.reach === 'walked' && !(/\bapiVersion"?:/.test(text) && /\bkind"?:/.test(text)))
    return { template: '', read: () => NOTHING };
  const { fillOperandFile } = await import('./operand-template.js');
  return { template: text, read: (lookup) => fillOperandFile(file.name, text, lookup) };
}

/** One problem for a parameter, at its first use. */
function missingValue(uses: readonly Missing[]): InputError {
  const { name, isCondition, ...position } = uses.find((use) => !use.isCondition) ?? uses[0]!;
  const others = uniqueBy(uses, ({ file }) => file).length - 1;
  const elsewhere = others > 0 ? `, here and in ${counted(others, 'more file')}` : '';
  const flag = (value: string): string => `--param ${shellWord(`${name}=${value}`)}`;
  return {
    ...position,
    title: `${position.file} cannot be filled in`,
    message: `no value for .${name}${isCondition ? ', which decides what the operator writes' : ''}${elsewhere}`,
    help: isCondition ? `pass ${flag('VALUE')}, or ${flag('')} if it is unset` : `pass ${flag('VALUE')}`,
  };
}

function combine(files: readonly FilledFile[]): Omit<Operands, 'parameters'> {
  const missing = groupBy(
    files.flatMap((file) => file.missing),
    ({ name }) => name,
  );
  const problems = [...files.flatMap((file) => file.problems), ...[...missing.values()].map(missingValue)];
  if (files.some(({ withholdsAccess }) => withholdsAccess)) {
    const reason = 'No operand was judged, since a template with accounts, roles or SCCs could not be filled in.';
    return { manifests: [], problems, assumptions: [reason] };
  }
  const assumed = sortedSet(files.flatMap((file) => file.assumed)).map((name) => `.${name}`);
  return {
    manifests: files.flatMap((file) => file.manifests),
    problems,
    assumptions: assumed.length > 0 ? [`In the operands' templates, ${listed(assumed, 12)} counted as unset.`] : [],
  };
}

async function loadCharts(charts: readonly FoundFile[], render: RenderOptions | undefined): Promise<ChartOperands[]> {
  if (charts.length === 0 || !render) return [];
  const { values, problems } = await (await import('../helm/values.js')).readValuesFiles(render.values);
  if (problems.length > 0) return [{ manifestsIn: () => [], problems, unjudged: [] }];
  const { chartOperands } = await import('./chart-operands.js');
  const loaded: ChartOperands[] = [];
  for (const chart of charts)
    loaded.push(await chartOperands(chart, { ...render, release: render.releases.at(-1)!, values }));
  return loaded;
}

/** Reads the operands once. What comes back fills in those that are Go templates, for a namespace. */
export async function loadOperands(
  paths: readonly string[],
  params: Readonly<Record<string, string>>,
  render?: RenderOptions,
): Promise<(namespace: string) => Operands> {
  const found = findOperandFiles(paths);
  const files: OperandFile[] = [];
  for (const file of found.files) files.push(await loadFile(file));
  const charts = await loadCharts(found.charts, render);
  // A parameter that only a branch not taken would read is no typo.
  const parameters = Object.keys(params).filter((name) => files.some(({ template }) => template.includes(`.${name}`)));

  const operandsIn = (namespace: string): Operands => {
    const lookup = lookupIn(params, namespace);
    const read = new Set(parameters);
    const recording: Lookup = (path) => {
      const prefix = `${path.join('.')}.`;
      for (const name of Object.keys(params))
        if (prefix.startsWith(`${name}.`) || name.startsWith(prefix)) read.add(name);
      return lookup(path);
    };
    const operands = combine([
      { ...NOTHING, problems: found.problems },
      ...files.map((file) => file.read(recording)),
      ...charts.map(({ manifestsIn, problems }) => ({ ...NOTHING, manifests: manifestsIn(namespace), problems })),
    ]);
    for (const { file, reason } of charts.flatMap(({ unjudged }) => unjudged))
      operands.assumptions.push(`The operand ${file} was judged only in part: ${reason}.`);
    if (operands.manifests.length === 0 && operands.problems.length === 0) {
      const help = 'pass --operands the files or folders with the objects that the operator writes';
      operands.problems.push({ file: paths[0] ?? '', message: 'found no operands', help });
    }
    return { ...operands, parameters: [...read] };
  };
  const known = new Map<string, Operands>();
  return (namespace) => ensure(known, namespace, () => operandsIn(namespace));
}
