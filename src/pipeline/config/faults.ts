import * as v from 'valibot';
import { clipped, listed } from '../../core/phrases.js';
import { UsageError } from '../../core/usage-error.js';
import { kindFault } from '../../k8s/configured-kinds.js';
import { type FieldPath, formatPath } from '../../k8s/field-path.js';
import { ignoreFault } from '../options/ignore-entries.js';
import { type CheckOptions, settingsOf } from '../options/options.js';
import { unknownRule } from '../options/rule-names.js';
import { nearestName } from '../options/suggestion.js';
import {
  CONFIG_SCHEMA,
  type ConfigFile,
  IGNORE_KEYS,
  INSTALL_KEYS,
  type InstallFlags,
  KIND_KEYS,
  TOP_KEYS,
} from './schema.js';

export interface ConfigFault {
  path: FieldPath;
  message: string;
}

/** Words from the library and from other tools, which no spelling leads back to the key. */
const SYNONYMS = new Map([
  ['release', 'openshift'],
  ['releases', 'openshift'],
  ['parameters', 'param'],
  ['chart', 'path'],
  ['paths', 'path'],
]);

const SECTION_KEYS = new Map<unknown, object>([
  ['installs', INSTALL_KEYS],
  ['ignore', IGNORE_KEYS],
  ['kinds', KIND_KEYS],
]);

function unknownKey(path: FieldPath): string {
  const key = String(path.at(-1));
  const section = path.length > 1 ? path[0] : undefined;
  const keys = Object.keys(SECTION_KEYS.get(section) ?? TOP_KEYS);
  const synonym = SYNONYMS.get(key) ?? key;
  if (!section && (key === 'config' || key === 'write-baseline')) return `--${key} is for the command line only`;
  if (!section && synonym === 'path') return `"${key}" belongs in an entry of installs, as "path"`;
  if (section === 'installs' && Object.hasOwn(TOP_KEYS, synonym) && !keys.includes(synonym)) {
    return `"${synonym}" holds for all installs: move it to the top level`;
  }
  const meant = nearestName(synonym, keys);
  const advice = meant ? `did you mean "${meant}"?` : `the keys here are ${listed(keys, keys.length)}`;
  return `unknown key "${clipped(key, 60)}"; ${advice}`;
}

function faultsOf(issue: v.GenericIssue): ConfigFault[] {
  const path = (issue.path ?? []).map(({ key }) => key as string | number);
  const isKey = issue.path?.at(-1)?.origin === 'key';
  if (issue.type === 'strict_object' && isKey) {
    const missing = `${formatPath(path.slice(0, -1))} needs a ${path.at(-1)}`;
    return [{ path, message: issue.expected === 'never' ? unknownKey(path) : missing }];
  }
  if (path[0] === 'rules' && isKey) return [{ path, message: unknownRule(String(issue.input)) }];
  if (path[0] === 'ignore' && path[2] === 'rule') {
    const rule = [issue.input].flat();
    if (!rule.every((name) => typeof name === 'string'))
      return [{ path, message: `${formatPath(path)} must be the name of a rule, or a list of them` }];
    return [{ path, message: ignoreFault({ rule, reason: 'given' }) ?? issue.message }];
  }
  const field = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
  return [{ path, message: `${field.slice(1) || 'the file'} ${issue.message}` }];
}

/** Asks the code that reads the flags, so that a value means the same here as there. */
function refused(path: FieldPath, options: CheckOptions): ConfigFault[] {
  try {
    settingsOf(options);
    return [];
  } catch (error) {
    if (error instanceof UsageError) return [{ path, message: error.message }];
    throw error;
  }
}

function flagFaults(flags: InstallFlags, at: FieldPath): ConfigFault[] {
  return [
    ...refused([...at, 'namespace'], { namespace: flags.namespace }),
    ...refused([...at, 'uid-range'], { uidRange: flags['uid-range'] }),
    ...refused([...at, 'install-mode'], { installMode: flags['install-mode'] }),
  ];
}

function valueFaults(config: ConfigFile): ConfigFault[] {
  const { openshift = [], installs = [], ignore = [], kinds = [] } = config;
  return [
    ...[openshift].flat().flatMap((release, index) => refused(['openshift', index], { release: String(release) })),
    ...flagFaults(config, []),
    ...installs.flatMap((install, index) => flagFaults(install, ['installs', index])),
    ...installs.flatMap(({ id }, index) =>
      id !== undefined && installs.findIndex((other) => other.id === id) < index
        ? [{ path: ['installs', index, 'id'], message: `another install has the id "${id}"` }]
        : [],
    ),
    ...kinds.flatMap((_, index) => {
      const fault = kindFault(kinds, index);
      return fault ? [{ path: ['kinds', index, fault.key], message: fault.message }] : [];
    }),
    ...ignore.flatMap((entry, index) => {
      const message = ignoreFault(entry);
      return message ? [{ path: ['ignore', index], message }] : [];
    }),
  ];
}

export function validate(value: unknown): { config: ConfigFile } | { faults: ConfigFault[] } {
  const result = v.safeParse(CONFIG_SCHEMA, value);
  if (result.success) {
    const faults = valueFaults(result.output);
    return faults.length > 0 ? { faults } : { config: result.output };
  }
  // Keys of a later version would all look like typos.
  const version = result.issues.filter(({ path }) => path?.[0].key === 'version');
  return { faults: (version.length > 0 ? version : result.issues).flatMap(faultsOf) };
}
