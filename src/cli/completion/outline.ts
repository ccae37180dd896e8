import type { Argument, Command, Option } from 'commander';
import { unique } from '../../core/collections.js';
import { RULE_NAMES } from '../../pipeline/options/rule-names.js';
import { RELEASES } from '../../releases/names.js';
import { isAuditRule } from '../../rules/all.js';
import { INSTALL_MODES } from '../../simulate/olm/install-modes.js';
import { OLM_VERSIONS } from '../../simulate/olm/versions.js';

/** What may stand in one place of a command line. With neither words nor paths, it is free text. */
export interface Values {
  words?: readonly string[];
  /** The words may be joined with commas. */
  isList?: boolean;
  paths?: 'files' | 'folders';
}

export interface FlagOutline {
  /** With their dashes. */
  names: string[];
  description: string;
  /** Unset for a switch. */
  values?: Values;
}

export interface CommandOutline {
  /** Such as `['sccout', 'generate', 'scc']`. */
  path: string[];
  subcommands: { name: string; description: string }[];
  flags: FlagOutline[];
  /** The leading arguments, and what any further one may be. */
  leading: Values[];
  rest?: Values;
}

const FILES: Values = { paths: 'files' };
const VERBS = 'get list watch create update patch delete deletecollection use bind escalate impersonate'.split(' ');

/** By the placeholder in the help, or by the whole of a flag whose placeholder has several meanings. */
const VALUES: Record<string, Values> = {
  '--openshift <releases>': { words: RELEASES, isList: true },
  '--openshift <release>': { words: RELEASES },
  '--install-mode <mode>': { words: INSTALL_MODES },
  '--olm <version>': { words: OLM_VERSIONS },
  'rule=reason': { words: RULE_NAMES.filter(isAuditRule).map((name) => `${name}=`) },
  subject: { words: RULE_NAMES },
  dir: { paths: 'folders' },
  ...Object.fromEntries(
    ['file', 'file|dir', 'path', 'paths', '[name=]path', 'old', 'new', 'words'].map((name) => [name, FILES]),
  ),
};

function flagOutline({ flags, short, long, description, argChoices }: Option): FlagOutline {
  const placeholder = /<(.*?)(?:\.\.\.)?>/.exec(flags)?.[1];
  return {
    names: [short, long].filter((name) => name !== undefined),
    description: description.replace(/ \(default.*/, ''),
    values: placeholder === undefined ? undefined : (VALUES[flags] ?? VALUES[placeholder] ?? { words: argChoices }),
  };
}

function argumentValues(argument: Argument): Values {
  return VALUES[argument.name()] ?? { words: argument.argChoices };
}

function argumentsOf({ registeredArguments: all }: Command): Pick<CommandOutline, 'leading' | 'rest'> {
  const last = all.find(({ variadic }) => variadic);
  const leading = all.filter((argument) => argument !== last).map(argumentValues);
  // An access question starts with its verb.
  return { leading: last?.name() === 'words' ? [{ words: VERBS }] : leading, rest: last && argumentValues(last) };
}

/** The command and all below it, as their help shows them. */
export function outlinesOf(command: Command, above: string[] = []): CommandOutline[] {
  const help = command.createHelp();
  const path = [...above, command.name()];
  const subcommands = help
    .visibleCommands(command)
    .map((each) => ({ name: each.name(), description: each.description() }));
  const own = { path, subcommands, flags: help.visibleOptions(command).map(flagOutline), ...argumentsOf(command) };
  if (subcommands.length === 0) return [own];
  const topics = { words: command.commands.map((each) => each.name()) };
  return [
    own,
    ...command.commands.flatMap((each) => outlinesOf(each, path)),
    { path: [...path, 'help'], subcommands: [], flags: [], leading: [topics] },
  ];
}

export function flagsWithValues(commands: CommandOutline[]): string[] {
  return unique(commands.flatMap(({ flags }) => flags.flatMap(({ names, values }) => (values ? names : []))));
}
