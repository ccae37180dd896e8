import { UNKNOWN } from '../../core/image-name.js';

const MAX_LINE = 2000;
const MAX_DEPTH = 6;
/** As Make, a shell, a Dockerfile and the `env` of a workflow write one. */
const ASSIGNMENT = /^\s*(?:(?:export|override|ARG|ENV)\s+)?([A-Za-z_]\w*)(?:\s*[?:]{0,2}=|(?<=[A-Z]):\s)\s*(\S.*)$/;
const REFERENCE = /\$\{\{([^{}]*)\}\}|\{\{([^{}]*)\}\}|\$\$?\(([^()]*)\)|\$\$?\{([^{}]*)\}|\$\$?(\w+|[@<*^])/g;

/** They are long, and hold words that look like packages. */
const COMPILER_FLAGS = /--?(?:ld|gc|asm)flags[= ]\s*(?:"[^"]*"|'[^']*'|\S+)/g;

export type Variables = ReadonlyMap<string, string>;

/** With continued lines joined, and without comments. */
export function linesOf(text: string): string[] {
  return text
    .replace(/\\\r?\n/g, ' ')
    .split(/\r?\n/)
    .filter((line) => line.length <= MAX_LINE && !line.trimStart().startsWith('#'));
}

/** The default of each variable: its first value, and one under an `if` of Make only for want of another. */
export function variablesIn(lines: readonly string[]): Map<string, string> {
  const [plain, conditional] = [new Map<string, string>(), new Map<string, string>()];
  const isInIf: boolean[] = [];
  for (const line of lines) {
    const directive = /^ *(if(?=n?eq|n?def)|else(?= *$)|endif)/.exec(line)?.[1];
    if (directive && directive !== 'if') isInIf.pop();
    if (directive && directive !== 'endif') isInIf.push(directive === 'if');
    const [, name, value = ''] = ASSIGNMENT.exec(line) ?? [];
    const variables = isInIf.includes(true) ? conditional : plain;
    if (name && !variables.has(name)) variables.set(name, value.replace(/\s#.*/, '').trim());
  }
  return new Map([...conditional, ...plain]);
}

/** Fills in variables, and takes quotes off. Nothing is run, so a function's result is `UNKNOWN`. */
export function filled(text: string, variables: Variables): string {
  let result = text.replace(COMPILER_FLAGS, '');
  for (let depth = 0; depth < MAX_DEPTH && result.length <= MAX_LINE; depth++) {
    const next = result.replace(REFERENCE, (_, ...groups: (string | undefined)[]) => {
      const written = groups.find((group) => group !== undefined)!;
      const [name = '', fallback] = written
        .trim()
        .replace(/^\.?env\./i, '')
        .split(/:[-=]/);
      const value = variables.get(name);
      return (value === undefined || value.includes(`{${written}}`) ? fallback : value) ?? UNKNOWN;
    });
    if (next === result) break;
    result = next;
  }
  return (result.length > MAX_LINE ? UNKNOWN : result.replace(COMPILER_FLAGS, '')).replace(/["']/g, '');
}
