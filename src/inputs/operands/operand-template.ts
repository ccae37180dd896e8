import type { InputError } from '../../core/install.js';
import type { Manifest } from '../../core/manifest.js';
import { sccFields } from '../../k8s/decode.js';
import { ADMITTED_IN_CONTAINER, ADMITTED_IN_POD, PROBES_AND_HOOKS } from '../../k8s/pod-fields.js';
import { container } from '../../k8s/schema/container.js';
import { podSpec } from '../../k8s/schema/pod.js';
import { fieldNamesOf } from '../../k8s/shape.js';
import { LineIndex, type Span } from '../../yaml/lines.js';
import { locate } from '../../yaml/locate.js';
import { readDocuments } from '../../yaml/read.js';
import { extractManifests } from '../parsing/extract.js';
import { hasTemplateSyntax, templatedField } from '../parsing/templates.js';
import { type Filled, fillTemplate } from './go-template.js';
import { readOutput } from './go-template-output.js';
import { parseTemplate, TemplateFault } from './go-template-syntax.js';
import type { Lookup } from './go-template-values.js';

/** A pod's fields that go by the same name in an SCC or a Route. */
const READ_ELSEWHERE = new Set([...Object.keys(sccFields), 'subdomain']);

/** Admission and RBAC never read what is below these keys. */
const IRRELEVANT_KEYS = new Set([
  ...[podSpec, container]
    .flatMap(fieldNamesOf)
    .filter((key) => !(key in ADMITTED_IN_POD || key in ADMITTED_IN_CONTAINER || READ_ELSEWHERE.has(key))),
  ...`annotations binaryData data finalizers labels minReadySeconds replicas revisionHistoryLimit selector strategy
  stringData updateStrategy`.split(/\s+/),
]);
const HOST_KEY = /\bhost["']? *:/;

/** Labels and annotations that they do read. */
export const ADMISSION_KEY =
  /openshift\.io\/(?:required-scc|run-level|sa\.scc)|(?:pod-security|(?:seccomp|apparmor)\.security\.\w+)\.kubernetes\.io\/|\/aggregate-to-/;

const KEY = /^(\s*(?:- +)*)["']?([\w./-]+)["']? *:(?:\s|$)/;
const ONLY_CONTROL = /^(?:\s*\{\{-?\s*(?:(?:if|else|end|with|range)\b|\/\*|\$\w+ *:=)(?:(?!\}\}).)*\}\})*\s*(?:#.*)?$/;

/** For each line of a template, whether it can bear on a verdict. It goes by indentation, and in doubt a line can. */
function relevantLines(template: string): boolean[] {
  let above: { indentation: number; key: string }[] = [];
  return template.split(/\r?\n/).map((line) => {
    if (ONLY_CONTROL.test(line)) return false;
    const [, lead, key] = KEY.exec(line) ?? [];
    const indentation = (lead ?? /^\s*(?:- +)*/.exec(line)![0]).length;
    above = above.filter((entry) => entry.indentation < indentation);
    if (key) above.push({ indentation, key });
    const keys = above.map((entry) => entry.key);
    if (keys.some((name) => Object.hasOwn(PROBES_AND_HOOKS, name))) return HOST_KEY.test(line);
    // A role's rules have `resources` too.
    return ADMISSION_KEY.test(line) || keys.includes('rules') || !keys.some((name) => IRRELEVANT_KEYS.has(name));
  });
}

/** A parameter without which a template cannot be judged. */
export interface Missing {
  name: string;
  isCondition: boolean;
  file: string;
  line: number;
  column: number;
}

export interface FilledFile {
  /** None unless the whole file could be filled. */
  manifests: Manifest[];
  problems: InputError[];
  missing: Missing[];
  /** The parameters that were taken to be unset. */
  assumed: string[];
  /** Set if it could not be filled, and holds what the verdicts of other operands rest on. */
  withholdsAccess: boolean;
}

const ACCESS_KIND = /^["']?kind["']?: *["']?(?:ServiceAccount|(?:Cluster)?Role|SecurityContextConstraints|Namespace)/m;
/** A line that stays valid with nothing filled in, as the value of an environment variable does. */
const LONE_VALUE = /^[\s-]*value: +(["']?)\{\{[^{}]*(?<!-)\}\}\1\s*$/;
const RENDER_FIRST = 'render the template as the operator does, and pass the result to --operands';

/** The documents that are valid as they stand, so that their braces are data for some other program. */
function plainDocuments(file: string, text: string): Span[] {
  return readDocuments(file, text).documents.flatMap((document) => {
    const { offset, text: own } = document.source;
    const { manifests } = extractManifests([document]);
    const isPlain =
      manifests.length > 0 &&
      !manifests.some(({ object }) => templatedField(object)) &&
      !own.split('\n').some((line) => hasTemplateSyntax(line) && ADMISSION_KEY.test(line));
    return isPlain ? { start: offset, end: offset + own.length } : [];
  });
}

function fill(file: string, text: string, lookup: Lookup): Filled {
  try {
    const jinja = text.search(/^[ \t]*\{%/m);
    if (jinja !== -1 && /\.(?:j2|jinja2?)$/i.test(file)) throw new TemplateFault('Jinja is not filled in', jinja);
    return fillTemplate(parseTemplate(text, plainDocuments(file, text)), lookup);
  } catch (error) {
    if (error instanceof TemplateFault) return { pieces: [], unset: [], faults: [error] };
    throw error;
  }
}

export function fillOperandFile(file: string, text: string, lookup: Lookup): FilledFile {
  const { pieces, unset, faults } = fill(file, text, lookup);
  const lines = new LineIndex(text);
  const relevant = relevantLines(text);
  const isDispensable = text.split('\n').map((line, index) => !relevant[index] && LONE_VALUE.test(line));
  const result: FilledFile = {
    manifests: [],
    problems: faults.map(({ offset, message }) => ({ file, ...lines.positionOf(offset), message, help: RENDER_FIRST })),
    missing: [],
    assumed: [],
    withholdsAccess: false,
  };
  for (const { name, use, start, end } of unset) {
    const position = lines.positionOf(start);
    const isCondition = use === 'condition';
    const decides = isCondition && relevant.slice(position.line - 1, lines.positionOf(end).line).includes(true);
    if ((use === 'value' && !isDispensable[position.line - 1]) || decides)
      result.missing.push({ name, isCondition, file, ...position });
    else result.assumed.push(name);
  }

  if (result.problems.length === 0 && result.missing.length === 0) {
    const { documents, problems } = readOutput(file, text, pieces);
    const { manifests, untyped, malformed } = extractManifests(documents);
    const inputErrors = [...untyped, ...malformed].map(({ place, ...words }) => ({
      file,
      line: locate(place).line,
      ...words,
    }));
    result.problems = [...problems, ...inputErrors];
    if (result.problems.length === 0) return { ...result, manifests };
  }
  return { ...result, assumed: [], withholdsAccess: ACCESS_KIND.test(text) };
}
