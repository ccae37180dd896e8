import * as v from 'valibot';
import { listed } from '../../core/phrases.js';
import { isRecord } from '../../k8s/object.js';
import { FORMATS } from '../../report/formats.js';
import { OLM_VERSIONS } from '../../simulate/olm/versions.js';
import { FAIL_LEVELS } from '../options/exit-status.js';
import { RULE_LEVELS } from '../options/options.js';
import { RULE_NAMES } from '../options/rule-names.js';

// No message quotes a value: a parameter may be a password.
const word = v.pipe(v.string('must be text'), v.regex(/\S/, 'must not be empty'));
const words = v.union([word, v.array(word)], 'must be text, or a list of texts');
const flag = v.boolean('must be true or false');
const scalar = v.union([v.string(), v.number(), v.boolean()], 'must be text, a number, true or false');
const release = v.union([v.string(), v.number()], 'must be a release, such as 4.22');
const assignment = v.pipe(v.string('must be NAME=VALUE'), v.regex(/^[^=]+=/, 'must be NAME=VALUE'));
const ruleName = v.picklist(RULE_NAMES);
const NOT_EMPTY = 'must not be empty';

/** Valibot takes a list for a map. */
function map<Value extends object>(schema: v.GenericSchema<Value>): v.GenericSchema<Value> {
  return v.pipe(v.custom<Value>(isRecord, 'must be a map'), schema);
}

function assignments<Value>(value: v.GenericSchema<Value>): v.GenericSchema<string | string[] | Record<string, Value>> {
  return v.union(
    [assignment, v.array(assignment), map(v.record(v.string(), value))],
    'must be a map of names to plain values, or a list of NAME=VALUE',
  );
}

type Described<Schema extends v.GenericSchema> = v.GenericSchema<v.InferInput<Schema>>;

function required<Schema extends v.GenericSchema>(schema: Schema, description: string): Described<Schema> {
  return v.pipe(schema as Described<Schema>, v.description(description));
}

function optional<Schema extends v.GenericSchema>(
  schema: Schema,
  description: string,
): v.OptionalSchema<Described<Schema>, undefined> {
  return v.optional(required(schema, description));
}

function oneOf<const Choices extends readonly string[]>(choices: Choices): v.GenericSchema<Choices[number]> {
  return v.picklist(choices, `must be ${listed(choices, choices.length, 'or')}`);
}

const INSTALL_FLAGS = {
  namespace: optional(word, 'Where objects without a namespace go'),
  'uid-range': optional(word, 'START/SIZE, for namespaces that carry no range'),
  'install-mode': optional(word, 'The install mode of OLM bundles'),
  with: optional(words, 'Objects or installs that the cluster already has, which count and are not judged'),
  olm: optional(oneOf(OLM_VERSIONS), 'Which OLM installs a bundle'),
  package: optional(words, 'The packages of a catalogue to judge; by default all'),
  channel: optional(word, "Their channel; by default each package's own"),
  'bundle-version': optional(word, "A version of the package, in place of its channel's head"),
  as: optional(word, 'Who installs'),
  'as-group': optional(words, 'The groups of that user'),
  operands: optional(words, 'Files and folders of objects that the operator writes at run time'),
  operator: optional(word, 'Who writes the operands'),
  source: optional(word, "The folder of the operator's Go source"),
  image: optional(words, '[NAME=]PATH: a Dockerfile, OCI layout or image tarball'),
  pull: optional(
    flag,
    'Whether to read images, bundles and catalogues from their registries; only if --config names this file',
  ),
  discover: optional(flag, 'Whether to use source, Dockerfiles and operands that were not named'),
  param: optional(assignments(scalar), 'Parameters of Templates, and of operands that are Go templates'),
  values: optional(words, 'Values files for Helm charts'),
  set: optional(assignments(v.nullable(scalar)), "Values for Helm charts, as Helm's --set takes them"),
  name: optional(word, "The Helm release's name"),
  'allow-network': optional(
    flag,
    'Whether to fetch remote chart dependencies and Kustomize bases; only if --config names this file',
  ),
  'own-namespace': optional(words, "For audit: namespaces that count as the install's own"),
  exclude: optional(words, 'Globs of what to pass over below a folder'),
};

export const INSTALL_KEYS = {
  path: required(
    v.union([word, v.pipe(v.array(word), v.minLength(1, NOT_EMPTY))], 'must be a path, or a list of paths'),
    'Its files and folders',
  ),
  id: optional(word, 'What reports call it; by default its path'),
  ...INSTALL_FLAGS,
};

export const IGNORE_KEYS = {
  rule: optional(v.union([ruleName, v.pipe(v.array(ruleName), v.minLength(1, NOT_EMPTY))]), 'One rule or several'),
  object: optional(word, 'KIND/NAME or KIND/NAMESPACE/NAME; a glob'),
  file: optional(word, 'A file or folder; a glob'),
  install: optional(word, "An install's id, Helm release name or path; a glob"),
  reason: required(word, 'Why these findings do not count'),
};

export const KIND_KEYS = {
  group: required(word, 'Its API group, without a version'),
  kind: required(word, 'Its kind'),
  template: required(
    words,
    'The path to its pod template or pod spec, or several; [*] stands for each item of a list or a map',
  ),
};

const install = map(v.strictObject(INSTALL_KEYS));

export const TOP_KEYS = {
  $schema: optional(word, 'Where editors find this schema'),
  version: optional(v.literal(1, 'must be 1; a later version needs a later sccout'), 'The version of this format'),
  openshift: optional(
    v.union([release, v.pipe(v.array(release), v.minLength(1, NOT_EMPTY))], 'must be a release, or a list of them'),
    'The releases to judge for; each may be a range, such as 4.16-4.22, or all',
  ),
  cluster: optional(word, "A snapshot or must-gather, in place of the release's defaults"),
  ...INSTALL_FLAGS,
  format: optional(oneOf(FORMATS), 'How to print the report'),
  output: optional(word, 'The file to write the report to'),
  'fail-on': optional(oneOf(FAIL_LEVELS), 'The least finding that gives exit status 1'),
  strict: optional(flag, 'Whether anything that was not judged gives exit status 2'),
  verbose: optional(flag, "Whether to add the server's own messages, and list what was passed over"),
  baseline: optional(word, 'A baseline file or an earlier JSON report; its findings do not count'),
  installs: optional(v.array(install, 'must be a list'), 'What to judge, each with flags of its own'),
  kinds: optional(
    v.array(map(v.strictObject(KIND_KEYS)), 'must be a list'),
    'Custom resources whose pod templates are judged',
  ),
  rules: optional(map(v.record(ruleName, oneOf(RULE_LEVELS))), "Levels in place of the rules' own"),
  ignore: optional(
    v.array(map(v.strictObject(IGNORE_KEYS)), 'must be a list'),
    'Each entry suppresses the findings that match all that it names',
  ),
};

export const CONFIG_SCHEMA = map(v.strictObject(TOP_KEYS));

export type ConfigFile = v.InferOutput<typeof CONFIG_SCHEMA>;
export type InstallFlags = Pick<ConfigFile, keyof typeof INSTALL_FLAGS>;
