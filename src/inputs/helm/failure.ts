import type { InputError } from '../../core/install.js';
import { clipped, listed, shellWord } from '../../core/phrases.js';
import { limitError } from '../../host/programs.js';
import type { Failure } from '../../host/spawn.js';
import { leavesOf } from '../parsing/rendered.js';
import { type Chart, resolveSource, selfAndSubcharts, templateTextOf } from './chart.js';
import { CHART_FILE, fileIn } from './names.js';
import type { ChartRequest } from './render.js';
import { documentsOf } from './values.js';

export const GIVE_VALUES = 'give the value with --set KEY=VALUE or -f FILE';
const WORD = /[\p{L}\p{N}]+/gu;

/** Helm's errors can quote values, even encoded. So only words that the chart's templates spell out get through. */
function inChartsOwnWords(text: string, chart: Chart, { values, set }: ChartRequest): string {
  const templates = templateTextOf(selfAndSubcharts(chart));
  const known = new Set(templates.replace(/\\[nt]/g, ' ').match(WORD));
  const given = new Set([
    ...documentsOf(values).flatMap(({ value }) => [...leavesOf(value)].map((leaf) => String(leaf.value))),
    ...set.flatMap((entry) => entry.split(',').map((pair) => pair.slice(pair.indexOf('=') + 1))),
  ]);
  let masked = text;
  for (const value of given)
    if (value.length > 3 && !/^(?:true|false|null)$/.test(value)) masked = masked.replaceAll(value, '…');
  const words = masked.trim().split(/\s+/);
  const shown = words.map((word) => ((word.match(WORD) ?? []).every((part) => known.has(part)) ? word : '…'));
  return clipped(shown.join(' ').replace(/…(?: …)+/g, '…'), 200);
}

function positionIn(chart: Chart, source: string, line?: string): Pick<InputError, 'file' | 'line'> {
  const found = resolveSource(chart, source);
  if ('missing' in found || !found.chart.files.has(found.path)) return { file: chart.location };
  return { file: fileIn(found.chart.location, found.path), ...(line && { line: Number(line) }) };
}

function schemaFaults(error: string): string[] {
  return [...error.matchAll(/^\s*- (?:at '([\w/.-]*)'|([\w.()-]+)): (.*)$/gm)].map(([, pointer, field, fault = '']) => {
    const key = (pointer?.slice(1).replaceAll('/', '.') ?? field?.replace('(root)', '')) || '';
    const lacking = /^missing propert\w+ ([\w', .-]+)$|^([\w.-]+) is required$/.exec(fault);
    if (!lacking) return `${key || 'a top-level key'} is not allowed as it is`;
    return `${key ? `${key}.` : ''}${(lacking[1] ?? lacking[2])?.replaceAll("'", '')} is required`;
  });
}

/** A fault of the flags is the same for every chart. */
export function flagProblem({ stderr }: Failure): InputError | undefined {
  if (stderr.includes('failed parsing --set data')) {
    const help = String.raw`write --set KEY=VALUE, and a comma in a value as \,`;
    return { file: '--set', message: 'Helm cannot parse an entry', help };
  }
  if (!/invalid release name|release name.*(?:is invalid|exceeds)|no name provided/.test(stderr)) return undefined;
  return {
    file: '--name',
    message: 'not the name of a Helm release',
    help: 'use up to 53 lower-case letters, digits and dashes',
  };
}

type ErrorText = Omit<InputError, 'file'> & { file?: string };

function errorTextOf(error: string, chart: Chart, request: ChartRequest): ErrorText {
  const seeHelm = `"helm template ${shellWord(chart.location)}" shows Helm's own message, which may quote values`;
  const stopped = /execution error at \((.+?):(\d+)(?::\d+)?\): ([^]*)/.exec(error);
  if (stopped) {
    const message = `the chart stops with "${inChartsOwnWords(stopped[3]!, chart, request)}"`;
    return { ...positionIn(chart, stopped[1]!, stopped[2]), message, help: GIVE_VALUES };
  }
  const constraint =
    /requires kubeVersion: ([\w\s.<>=~^|,*+-]+?) which is incompatible with Kubernetes v?([\d.]+)/.exec(error);
  if (constraint) {
    return {
      file: fileIn(chart.location, CHART_FILE),
      message: `it requires Kubernetes ${constraint[1]}, and OpenShift ${request.release} is Kubernetes ${constraint[2]}`,
      help: 'choose another release with --openshift, or widen kubeVersion',
    };
  }
  if (error.includes("values don't meet the specifications")) {
    const faults = listed(schemaFaults(error), 3);
    return { message: `the values do not meet the chart's schema${faults && `: ${faults}`}`, help: GIVE_VALUES };
  }
  const invalid = /YAML parse error on (.+?): /.exec(error);
  if (invalid) {
    const help = `check the template's indentation and the values that it writes; ${seeHelm}`;
    return { ...positionIn(chart, invalid[1]!), message: 'it renders invalid YAML', help };
  }
  const [, source, line] = [...error.matchAll(/([^\s("]+\/templates\/[^\s:"]+):(\d+)/g)].at(-1) ?? [];
  if (source) {
    const position = positionIn(chart, source, line);
    const value = [...error.matchAll(/at <\$?\.Values\.([\w.]+)>/g)].at(-1)?.[1];
    if (value && error.includes('nil pointer'))
      return { ...position, message: `the value ${value} is not set`, help: GIVE_VALUES };
    if (value && /wrong type|invalid value/.test(error)) {
      return { ...position, message: `the value ${value} is unset or of the wrong type`, help: GIVE_VALUES };
    }
    const message = error.includes('parse error') ? 'the template has a syntax error' : 'the template fails';
    return { ...position, message, help: seeHelm };
  }
  const metadata = /validation: (chart\.metadata\.\w+).*?(is required|is invalid|must be)/.exec(error);
  if (!metadata) return { message: 'Helm refuses it', help: seeHelm };
  const message = `${metadata[1]?.replace('chart.metadata.', '')} is ${metadata[2] === 'is required' ? 'missing' : 'invalid'}`;
  return {
    file: fileIn(chart.location, CHART_FILE),
    message,
    help: `mend it in ${CHART_FILE}, or in that of a subchart`,
  };
}

/** Why a chart did not render, without a word that could be a secret. */
export function renderProblem(failure: Failure, chart: Chart, request: ChartRequest): InputError {
  const error = failure.stderr
    .slice(Math.max(0, failure.stderr.search(/^Error: /m)))
    .replace(/\s*Use --debug flag[^]*/, '');
  const errorText = limitError(failure) ?? errorTextOf(error, chart, request);
  return { file: chart.location, title: `the chart ${chart.location} cannot be rendered`, ...errorText };
}
