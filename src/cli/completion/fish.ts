import { type CommandOutline, type FlagOutline, flagsWithValues, type Values } from './outline.js';

const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;

function offer({ words, isList, paths }: Values): string {
  if (paths) return paths === 'files' ? '-F' : "-f -a '(__fish_complete_directories (__sccout_value))'";
  if (!words) return '-f';
  return `-f -a ${quoted(isList ? `(__sccout_list ${words.join(' ')})` : words.join(' '))}`;
}

function flagOptions({ names, description, values }: FlagOutline): string {
  const spellings = names.map((name) => (name.startsWith('--') ? `-l ${name.slice(2)}` : `-s ${name.slice(1)}`));
  return [...spellings, ...(values ? ['-r', offer(values)] : []), '-d', quoted(description)].join(' ');
}

function linesOf({ path, subcommands, flags, leading, rest }: CommandOutline): string[] {
  const line = (position: string, options: string): string =>
    `complete -c sccout -n '__sccout_at "${path.join(' ')} ${position}"' ${options}`;
  return [
    ...subcommands.map(({ name, description }) => line('0', `-a ${name} -d ${quoted(description)}`)),
    ...flags.map((flag) => line('\\d+', flagOptions(flag))),
    ...leading.map((values, index) => line(String(index), offer(values))),
    ...(rest ? [line(`(?![^${leading.length}-9]\\b)\\d+`, offer(rest))] : []),
  ];
}

export function fishScript(commands: CommandOutline[]): string {
  const subcommands = commands.slice(1).map(({ path }) => quoted(path.join(' ')));
  return `# Completion of sccout for fish.

# Whether a pattern fits the command so far and the number of its arguments, such as "sccout generate scc 1".
function __sccout_at
    set -l command sccout
    set -l count 0
    set -l is_value yes
    for word in (commandline -opc)
        if test $is_value = yes
            set is_value no
        else if contains -- $word ${flagsWithValues(commands).join(' ')}
            set is_value yes
        else if contains -- "$command $word" ${subcommands.join(' ')}
            set command "$command $word"
        else if not string match -qr -- '^-.' $word
            set count (math $count + 1)
        end
    end
    string match -qr -- "^$argv[1]\\$" "$command $count"
end

function __sccout_value
    commandline -ct | string replace -r -- '^--[^=]*=' ''
end

function __sccout_list
    set -l earlier (__sccout_value | string replace -r -- '[^,]*$' '')
    printf '%s\\n' "$earlier"$argv
end

complete -c sccout -e
complete -c sccout -f
${commands.flatMap(linesOf).join('\n')}
`;
}
