import { type CommandOutline, flagsWithValues, type Values } from './outline.js';

function offer({ words, isList, paths }: Values = {}): string {
  if (paths) return `_sccout_paths ${paths === 'files' ? '-f' : '-d'}`;
  return words ? `_sccout_${isList ? 'list' : 'words'} '${words.join(' ')}'` : ':';
}

/** A place is a flag that awaits its value, `-` for the name of a flag, or the number of an argument. */
function offers({ path, subcommands, flags, leading, rest }: CommandOutline): string[] {
  const arm = (places: string[], values?: Values): string =>
    `    ${places.map((place) => `'${path.join(' ')} '${place}`).join(' | ')}) ${offer(values)} ;;`;
  const positions = subcommands.length > 0 ? [{ words: subcommands.map(({ name }) => name) }] : leading;
  return [
    arm(['-'], { words: flags.flatMap(({ names }) => names) }),
    ...flags.flatMap(({ names, values }) => (values?.words || values?.paths ? [arm(names, values)] : [])),
    ...positions.map((values, index) => arm([String(index)], values)),
    ...(rest ? [arm(['[0-9]*'], rest)] : []),
  ];
}

/** It keeps to what bash 3.2 has, which macOS ships, and needs no bash-completion package. */
export function bashScript(commands: CommandOutline[]): string {
  const subcommands = commands.slice(1).map(({ path }) => `'${path.join(' ')}'`);
  return `# Completion of sccout for bash.
_sccout_words() {
  COMPREPLY=($(compgen -P "$2" -W "$1" -- "$current"))
  if [[ \${COMPREPLY[0]} == *= ]]; then compopt -o nospace 2>/dev/null; fi
}

_sccout_list() {
  local earlier=\${current%"\${current##*,}"}
  current=\${current##*,}
  _sccout_words "$1" "$earlier"
}

_sccout_paths() {
  local path
  compopt -o filenames 2>/dev/null
  current=\${current#[\\"\\']}
  while IFS= read -r path; do COMPREPLY+=("$path"); done < <(compgen "$1" -- "\${current//\\\\/}")
}

_sccout() {
  local current=\${COMP_WORDS[COMP_CWORD]} command=sccout count=0 flag= last= word index
  COMPREPLY=()
  for ((index = 1; index <= COMP_CWORD; index++)); do
    word=\${COMP_WORDS[index]}
    # Bash splits words at = and :, so what follows one belongs to the same flag.
    if [[ $word == [=:] ]]; then
      flag=\${last:-text}
    elif ((index == COMP_CWORD)); then
      break
    elif [[ $flag ]]; then
      last=$flag flag=
    else
      last=
      case $word in
        ${flagsWithValues(commands).join(' | ')}) flag=$word last=$word ;;
        -?*) ;;
        *)
          case "$command $word" in
            ${subcommands.join(' | ')}) command="$command $word" ;;
            *) count=$((count + 1)) ;;
          esac
          ;;
      esac
    fi
  done
  if [[ $current == [=:] ]]; then current=; fi
  if [[ ! $flag && $current == -* ]]; then flag=-; fi

  case "$command \${flag:-$count}" in
${commands.flatMap(offers).join('\n')}
  esac
  return 0
}

complete -F _sccout sccout
`;
}
