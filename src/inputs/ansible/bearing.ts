// Tells which parts of a template or object bear on a verdict.
import { memoize } from '../../core/collections.js';
import { VOLUME_SOURCES } from '../../k8s/pod.js';
import { ADMISSION_KEY } from '../operands/operand-template.js';
import type { Lines, Span } from './jinja/template.js';

const words = (text: string): string[] => text.split(/\s+/);

/** Every SCC that a namespace gets by default allows these. */
const PLAIN_VOLUMES = words('configMap downwardAPI emptyDir ephemeral persistentVolumeClaim projected secret image');
const DECISIVE = new Set([
  ...words(`securityContext hostNetwork hostPID hostIPC hostUsers hostPort serviceAccount serviceAccountName rules
    aggregationRule subjects roleRef users groups`),
  ...[...VOLUME_SOURCES].filter((source) => !PLAIN_VOLUMES.includes(source)),
]);
/** Keys below these are data, whatever they are called. */
const FREE_FORM = new Set(words('annotations args binaryData command data env labels selector stringData'));
/** A value in the place of one of these may hold anything. */
const STRUCTURE = new Set(words('spec template jobTemplate containers initContainers volumes items'));
const IDENTITY = new Set(['apiVersion', 'kind', 'metadata', 'metadata.namespace']);

/** For a field of an object, by its keys without the indexes of lists. */
export function bearsOnVerdict(keys: readonly string[]): boolean {
  if (keys.some((key) => ADMISSION_KEY.test(key))) return true;
  if (keys.some((key) => FREE_FORM.has(key))) return false;
  return keys.length === 0 || isIdentity(keys) || STRUCTURE.has(keys.at(-1)!) || keys.some((key) => DECISIVE.has(key));
}

export const isIdentity = (keys: readonly string[]): boolean => IDENTITY.has(keys.join('.'));

const KEY = /^(\s*(?:- +)*)["']?([\w./-]+)["']? *:(?:\s+|$)(.*)/;
const WITHOUT_CONTENT = /^\s*(?:#|\{[%#]|---|$)/;

interface Line {
  keys: string[];
  /** What follows its own key, if it has one. */
  value?: string;
}

/** It goes by indentation, and has nothing for a line without content. */
function linesOf(template: string): (Line | undefined)[] {
  let above: { indentation: number; key: string }[] = [];
  return template.split('\n').map((written) => {
    const text = written.replace(/\{%[^%]*%\}/g, '');
    if (WITHOUT_CONTENT.test(text)) return undefined;
    const [, lead = /^\s*(?:- +)*/.exec(text)![0], key, value] = KEY.exec(text) ?? [];
    // A filter may indent what starts in the first column.
    const indentation = lead.length || (key ? 0 : Number(/indent\((?:width *= *)?(\d+)/.exec(text)?.[1] ?? 0));
    above = above.filter((entry) => entry.indentation < indentation);
    if (key) above.push({ indentation, key });
    return { keys: above.map((entry) => entry.key), value };
  });
}

function bears(line: Line | undefined): boolean {
  if (!line) return false;
  // The lines below a key such as `volumes` speak for themselves.
  const isHeading = line.value === '' && STRUCTURE.has(line.keys.at(-1)!);
  return !isHeading && bearsOnVerdict(line.keys);
}

const outlineOf = memoize(({ text }: { text: string }) => linesOf(text));

export function bearsAt(template: { text: string }, { line, end, included = [] }: Span): boolean {
  const own = outlineOf(template).slice(line - 1, end);
  return own.some(bears) || included.some((part) => bearsAt(part.template, part));
}

/** The settings that the default SCCs refuse, with the values for which they do. A fragment may lack the outer keys. */
const REFUSED: readonly [keys: RegExp, value: RegExp][] = [
  [/(?:^|securityContext)\.(?:runAsUser|fsGroup)$/, /./],
  [
    /(?:^|securityContext)\.(?:privileged|allowPrivilegeEscalation)$|\.host(?:Network|PID|IPC)$/,
    /^(?!["']?(?:false|no))./i,
  ],
  [/(?:^|securityContext)\.capabilities\.add$|\.hostPath$|\.hostPort$/, /^/],
];

/** The first setting among these lines that needs more than a restricted SCC. A value is given only if it is plain. */
export function refusedSettingAt(
  template: { text: string },
  { line, end }: Lines,
): { line: number; setting: string } | undefined {
  for (const [at, own] of outlineOf(template)
    .slice(line - 1, end)
    .entries()) {
    const { keys = [], value } = own ?? {};
    if (value === undefined || keys.some((key) => FREE_FORM.has(key))) continue;
    if (!REFUSED.some(([path, values]) => path.test(`.${keys.join('.')}`) && values.test(value))) continue;
    const name = keys.at(-1) === 'add' ? 'capabilities.add' : keys.at(-1)!;
    return { line: line + at, setting: /^(?:\d+|true)$/.test(value.trim()) ? `${name}: ${value.trim()}` : name };
  }
  return undefined;
}
