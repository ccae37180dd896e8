import { type Command, Help, type Option } from 'commander';
import { UsageError } from '../core/usage-error.js';
import type { CheckOptions } from '../pipeline/options/options.js';
import { DEFAULT_RELEASE, RELEASES } from '../releases/names.js';
import { INSTALL_MODES } from '../simulate/olm/install-modes.js';
import { DEFAULT_NAMESPACE, DEFAULT_UID_RANGE } from '../simulate/settings.js';

export interface InputFlags {
  openshift?: string[];
  cluster?: string;
  with?: string[];
  namespace?: string;
  uidRange?: string;
  installMode?: string;
  olm?: string;
  package?: string[];
  channel?: string;
  bundleVersion?: string;
  param?: string[];
  exclude?: string[];
  operands?: string[];
  operator?: string;
  source?: string;
  image?: string[];
  pull?: boolean;
  discover?: boolean;
  as?: string;
  asGroup?: string[];
  values?: string[];
  set?: string[];
  name?: string;
  allowNetwork?: boolean;
  /** False for `--no-config`. */
  config?: string | false;
}

export const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const OWN_HEADING = 'Options:';

/** A command's own flags come before the many that it shares, whichever were added first. */
function ownFirst<T extends Command | Option>(_: T[], shown: T[], headingOf: (item: T) => string): Map<string, T[]> {
  const own = shown.filter((item) => headingOf(item) === OWN_HEADING);
  return new Help().groupItems(own, shown, headingOf);
}

/** The flags that say what to read and how to install it. They mean the same in every command. */
export function addInputFlags(command: Command): Command {
  return command
    .configureHelp({ groupItems: ownFirst })
    .optionsGroup('Where and as whom to install:')
    .option(
      '--openshift <releases>',
      `releases to judge for, ${RELEASES[0]} to ${RELEASES.at(-1)}: a list with commas, a range like 4.16-4.22, or all (default: ${DEFAULT_RELEASE})`,
      repeatable,
    )
    .option('--cluster <file|dir>', "a snapshot or must-gather, in place of the release's defaults and version")
    .option('--with <path>', 'objects or installs that the cluster already has, not judged; repeatable', repeatable)
    .option(
      '-n, --namespace <name>',
      `where objects without a namespace go (default: a bundle's suggested one, else ${DEFAULT_NAMESPACE})`,
    )
    .option('--uid-range <start/size>', `for namespaces that carry no range (default: ${DEFAULT_UID_RANGE})`)
    .option(
      '--install-mode <mode>',
      `for OLM bundles: ${INSTALL_MODES.join(', ')} (default: all that the CSV supports)`,
    )
    .option('--olm <version>', 'which OLM installs a bundle: v0 or v1 (default: v0)')
    .option('--as <user>', 'who installs (default: a cluster admin, and a project admin for bare Pods)')
    .option('--as-group <group>', 'a group of that user; repeatable', repeatable)
    .optionsGroup('What happens at run time:')
    .option('--operands <path>', 'objects or a chart that the operator applies; repeatable', repeatable)
    .option('--operator <user>', 'who writes the operands (default: the only account that runs a workload)')
    .option(
      '--image <[name=]path>',
      'a Dockerfile, OCI layout or image tarball; without a name, for every container; repeatable',
      repeatable,
    )
    .option('--pull', 'read images, bundles, catalogues and oci:// charts from their registries')
    .option('--source <dir>', "the operator's Go source, whose requests are put to its roles")
    .option('--no-discover', 'use no source, Dockerfile or operand that was not named')
    .optionsGroup('How to read the input:')
    .option('--package <name>', 'a package of a catalogue; repeatable (default: all)', repeatable)
    .option('--channel <name>', "its channel (default: the package's default channel)")
    .option('--bundle-version <version>', "its version (default: the channel's head)")
    .option('-f, --values <file>', 'a values file for Helm charts; repeatable', repeatable)
    .option('--set <key=value>', 'a value for Helm charts; repeatable', repeatable)
    .option('--name <release>', "the Helm release's name (default: demo)")
    .option(
      '-p, --param <name=value>',
      'a parameter of a Template, or of an operand that is a Go template; repeatable',
      repeatable,
    )
    .option('--allow-network', 'fetch remote chart dependencies and Kustomize bases')
    .option('--exclude <glob>', 'what to pass over below a folder; repeatable', repeatable)
    .option('--config <file>', 'the configuration file (default: sccout.yaml, if it is in the working directory)')
    .option('--no-config', 'read no configuration file')
    .optionsGroup(OWN_HEADING);
}

function parseParam(text: string): [string, string] {
  const split = text.indexOf('=');
  // The text is not echoed: it may be a password that lost its name.
  if (split < 1) throw new UsageError('--param takes NAME=VALUE');
  return [text.slice(0, split), text.slice(split + 1)];
}

export function optionsFrom(paths: string[], flags: InputFlags): CheckOptions {
  const { openshift, param = [], asGroup, namespace, uidRange, installMode, exclude, operands, operator, as } = flags;
  const { values, set, name, allowNetwork } = flags;
  const params = Object.fromEntries(param.map(parseParam));
  return {
    paths,
    release: openshift,
    cluster: flags.cluster,
    with: flags.with,
    params,
    asGroups: asGroup,
    source: flags.source,
    images: flags.image,
    pull: flags.pull,
    packages: flags.package,
    channel: flags.channel,
    bundleVersion: flags.bundleVersion,
    // Commander's default of true would win over a configuration.
    discover: flags.discover ? undefined : flags.discover,
    namespace,
    uidRange,
    installMode,
    olm: flags.olm,
    exclude,
    operands,
    operator,
    as,
    values,
    set,
    name,
    allowNetwork,
  };
}

/** The flags that name what is read. */
const READING = ['against', 'auditLog', 'cluster', 'config', 'kubeconfig', 'operands', 'values', 'with'];

/** A chart in a registry, with no password before the host. */
const OCI_CHART = /^oci:\/\/[^@]*(?:@sha\d+:[a-f\d]+)?$/;

/** Refuses a URL for a path, before anything is read. */
export function refuseUrls(command: Command): void {
  const flags = command.opts();
  const ofFlags = READING.flatMap((name): unknown => flags[name]).filter((each) => typeof each === 'string');
  // The URL is not echoed: it may hold a password.
  const scheme = [...command.args.filter((path) => !OCI_CHART.test(path)), ...ofFlags]
    .map((input) => /^(https?|oci):\/\//.exec(input)?.[1])
    .find(Boolean);
  if (!scheme) return;
  const download = scheme === 'oci' ? '"helm pull"' : 'curl, "git clone" or "helm pull"';
  throw new UsageError(`a URL is not read; download it first with ${download}, and name the file or folder`);
}
