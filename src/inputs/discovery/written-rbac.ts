import { dirname } from 'node:path';
import { groupBy } from '../../core/collections.js';
import { readText } from '../../host/file-text.js';
import { selfAndAncestors } from '../../host/paths.js';
import type { PolicyRule } from '../../k8s/rbac.js';
import type { Project } from './project.js';

/** A document as it is written, with both arms of every condition. A name may be a template's expression. */
export interface WrittenObject {
  file: string;
  /** A template may choose among several. */
  kinds: string[];
  name?: string;
  rules: PolicyRule[];
  roleRef?: string;
  subjects: string[];
  /** The accounts that it creates, or runs pods as. */
  accounts: string[];
}

/** The templates of one chart, or the files of one folder. */
export interface ProjectPart {
  /** The real path of a chart. */
  chart?: string;
  objects: WrittenObject[];
}

const BEARS_ON_RBAC = /^kind:.*(?:Role|ServiceAccount)|serviceAccountName:/m;
const LONGEST_LINE = 500;

/** An expression without what only lays it out, so that two uses of it compare equal. */
function nameFrom(text: string): string {
  return text
    .replace(/\|\s*(?:n?indent \d+|quote)/g, '')
    .replace(/\{\{-|-\}\}/g, (mark) => mark.replace('-', ''))
    .replace(/ #.*|[\s"']/g, '')
    .replaceAll('$.', '.')
    .replaceAll('$}}', '.}}');
}

function valuesOf(lines: readonly string[], key: RegExp): string[] {
  return lines.flatMap((line) => (key.test(line) ? nameFrom(line.slice(line.indexOf(':') + 1)) : []));
}

function rulesIn(lines: readonly string[]): PolicyRule[] {
  const rules: Record<string, string[]>[] = [];
  let list: string[] | undefined;
  for (const line of lines) {
    const text = line.replace(/\{\{.*?\}\}|#.*/g, '');
    const [head = '', dash, key] = /^\s*(- +)?(\w+):/.exec(text) ?? [];
    if (dash) rules.push({});
    const rule = rules.at(-1);
    if (key && rule) list = rule[key] ??= [];
    for (const word of text.slice(head.length).match(/""|''|[\w*][\w*./-]*/g) ?? [])
      list?.push(word.replace(/["']/g, ''));
  }
  return rules.map(({ apiGroups, resources, verbs }) => ({ apiGroups, resources, verbs }));
}

function objectFrom(file: string, text: string): WrittenObject {
  const lines = text.split(/\r?\n/).filter(({ length }) => length <= LONGEST_LINE);
  let top = '';
  const sections = groupBy(lines, (line) => (top = /^(\w+):/.exec(line)?.[1] ?? top));
  const namesIn = (section: string): string[] => valuesOf(sections.get(section) ?? [], /^[\s-]*name:/);
  const kinds = (sections.get('kind') ?? []).flatMap(
    (line) => line.match(/(?:Cluster)?Role(?:Binding)?\b|ServiceAccount\b/g) ?? [],
  );
  const [name] = namesIn('metadata');
  const created = kinds.includes('ServiceAccount') && name ? [name] : [];
  return {
    file,
    kinds,
    name,
    rules: rulesIn(sections.get('rules') ?? []),
    roleRef: namesIn('roleRef')[0],
    subjects: namesIn('subjects'),
    accounts: [...created, ...valuesOf(lines, /^\s*serviceAccountName:/)],
  };
}

/** Reads a project's roles and bindings line by line, since a template may not render, or not with its defaults. */
export async function writtenRbacIn(project: Project): Promise<ProjectPart[]> {
  const charts = new Set(project.named(/^Chart\.yaml$/).map(({ path }) => dirname(path)));
  const parts = new Map<string, ProjectPart>();
  for (const { name, path } of project.named(/\.ya?ml$/i)) {
    const text = await readText(name, path);
    if (typeof text !== 'string' || !BEARS_ON_RBAC.test(text)) continue;
    const chart = selfAndAncestors(path).find((folder) => charts.has(folder));
    const part = parts.get(chart ?? dirname(path)) ?? { chart, objects: [] };
    parts.set(chart ?? dirname(path), part);
    for (const document of text.split(/^---/m))
      if (BEARS_ON_RBAC.test(document)) part.objects.push(objectFrom(name, document));
  }
  return [...parts.values()];
}
