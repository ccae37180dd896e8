import { grantsRights } from '../../core/contents.js';
import type { InputError } from '../../core/install.js';
import { decode } from '../../k8s/decode.js';
import { type FieldPath, valueAt } from '../../k8s/field-path.js';
import { groupOf, isRecord, type KubeObject } from '../../k8s/object.js';
import { templatePathOf } from '../../k8s/workload.js';
import { isCsv } from '../../simulate/olm/csv.js';
import { readDocuments } from '../../yaml/read.js';
import { isWorkload } from './object-tests.js';
import type { Why } from './unjudged.js';

// `${{NAME}}` is a parameter of an OpenShift Template, or an expression of GitHub Actions.
const ACTION_START = /(?<!\$)\{\{|\{%/;
const ACTION = /(?<!\$)\{\{(?:(?!\{\{)[^]){0,4096}?\}\}|\{%[^%]*%\}|\{#[^#]*#\}/g;

/** Ytt's directives are comments, so its templates parse, with holes where the values go. */
const YTT_DIRECTIVE = /#@ *(?:load\("@ytt:|data\.values\.|overlay\/match)/;

const NAMING_FIELDS: FieldPath[] = [
  ['apiVersion'],
  ['kind'],
  ['metadata', 'name'],
  ['metadata', 'generateName'],
  ['metadata', 'namespace'],
];
const IDENTITY_FIELDS: FieldPath[] = [...NAMING_FIELDS, ['metadata', 'labels']];

/** Fields whose text goes to another program, which may have templates of its own. */
const FREE_TEXT = new Set(['annotations', 'args', 'command', 'value', 'volumeAttributes', 'options', 'managedFields']);

export const TEMPLATE_ERROR = {
  message: 'an unrendered template',
  help: 'render it first and check the result; if it belongs to a Helm chart, name the folder of the chart',
};

export const UNRENDERED = {
  reason: `it is ${TEMPLATE_ERROR.message}`,
  help: 'render it, and give the result as a path or with --operands',
};

const BUILD_TEMPLATE = {
  reason: 'it is a template that a build makes manifests from',
  help: 'render it, and give the result as a path',
};
const BUILD_LANGUAGE = /\.(?:jsonnet|libsonnet|cue|ytt)$/i;

/** No operator renders ytt, Jsonnet or a CSV while it runs: those make the install itself. */
export function whyUnrendered(file: string, text: string): Why {
  const isForBuild = BUILD_LANGUAGE.test(file) || isYttTemplate(text) || /^kind: *ClusterServiceVersion\b/m.test(text);
  return isForBuild ? BUILD_TEMPLATE : UNRENDERED;
}

export const isBuildInput = ({ reason }: Why): boolean => reason === BUILD_TEMPLATE.reason;

export function hasTemplateSyntax(text: string): boolean {
  return ACTION_START.test(text);
}

export function isYttTemplate(text: string): boolean {
  return YTT_DIRECTIVE.test(text);
}

function findAction(value: unknown, path: FieldPath): FieldPath | undefined {
  if (typeof value === 'string') return hasTemplateSyntax(value) ? path : undefined;
  const entries = Array.isArray(value) ? value.entries() : isRecord(value) ? Object.entries(value) : [];
  for (const [step, child] of entries) {
    if (typeof step === 'string' && FREE_TEXT.has(step)) continue;
    const found = findAction(step, [...path, step]) ?? findAction(child, [...path, step]);
    if (found) return found;
  }
  return undefined;
}

/** Where braces cannot be meant literally. Custom resources and ConfigMaps often carry templates as data. */
function literalFields(object: KubeObject): FieldPath[] {
  if (isCsv(object)) return [...IDENTITY_FIELDS, ['spec', 'install']];
  const isAccessControl = ['rbac.authorization.k8s.io', 'security.openshift.io'].includes(groupOf(object.apiVersion));
  const isService = object.apiVersion === 'v1' && ['Service', 'ServiceAccount'].includes(object.kind);
  return isWorkload(object) || isAccessControl || isService ? [[]] : IDENTITY_FIELDS;
}

function firstAction(object: KubeObject, paths: readonly FieldPath[]): FieldPath | undefined {
  return paths.map((path) => findAction(valueAt(object, path), path)).find(Boolean);
}

/** The field that gives away an operand's template that happens to parse. */
export function templatedField(object: KubeObject): FieldPath | undefined {
  return firstAction(object, literalFields(object));
}

/**
 * The field whose braces rule out a verdict: they stand for a name, a grant, or something that is no string. In any
 * other string they are just text, which the API server stores as it is.
 */
export function unfilledField(object: KubeObject): FieldPath | undefined {
  const pod = templatePathOf(object);
  const grant = grantsRights(object) ? Object.keys(object).filter((field) => field !== 'metadata') : [];
  const paths = [
    ...NAMING_FIELDS,
    ...grant.map((field) => [field]),
    ...(pod ? ['serviceAccountName', 'serviceAccount'].map((field) => [...pod, 'spec', field]) : []),
    ...(isCsv(object) ? ['permissions', 'clusterPermissions'].map((field) => ['spec', 'install', 'spec', field]) : []),
    ...decode(object).wrongTypes.map(({ path }) => path),
  ];
  return firstAction(object, paths);
}

/** The text with each action turned into a word, or into nothing where a line holds only actions. */
function withoutActions(text: string): string {
  return text
    .replace(ACTION, (action) => `\0${action.replace(/[^\n]+/g, '')}`)
    .replace(/^[ \t]*\0[ \t\0]*$/gm, '')
    .replaceAll('\0', 'x');
}

/** The syntax errors that are due to template actions, which is to say that they go away with them. */
export function causedByTemplate(text: string, problems: readonly InputError[]): InputError[] {
  if (problems.length === 0 || !hasTemplateSyntax(text)) return [];
  const keyOf = ({ line, message }: InputError): string => `${line} ${message}`;
  const remaining = new Set(readDocuments('', withoutActions(text)).problems.map(keyOf));
  const lines = text.split('\n');
  const startsWithAction = ({ line = 1 }: InputError): boolean => /^\s*\{[{%]/.test(lines[line - 1] ?? '');
  return problems.filter((problem) => !remaining.has(keyOf(problem)) || startsWithAction(problem));
}
