import { posix } from 'node:path';
import { filled, type Variables } from './variables.js';

/** What tells which program a Dockerfile's image runs. */
export interface DockerfileOutline {
  /** As reports name it. */
  name: string;
  path: string;
  /** The name of its last stage. */
  stage?: string;
  /** Whether some stage starts from an image with the Go compiler. */
  isFromGo: boolean;
  /** The file names among the words of its ENTRYPOINT and CMD. */
  runs: string[];
  /** What COPY and ADD bring into the last stage. */
  copies: { source: string; target: string; isFromStage: boolean }[];
  /** The arguments that choose its program or its user, with their defaults. */
  choices: Map<string, string>;
  /** The images that are built from it. */
  images: string[];
}

function choicesIn(lines: readonly string[], variables: Variables): Map<string, string> {
  const deciding = lines.flatMap((line) =>
    /^\s*(ENTRYPOINT|CMD|USER)\s/i.test(line)
      ? line
      : line.includes('go build')
        ? line.trim().split(/\s+/).slice(-1)
        : [],
  );
  const names = [...deciding.join(' ').matchAll(/\$\{?(\w+)/g)].map(([, name = '']) => name);
  return new Map(names.flatMap((name) => (variables.has(name) ? [[name, filled(`$${name}`, variables)]] : [])));
}

export function outlineOf(
  { name, path }: { name: string; path: string },
  lines: readonly string[],
  variables: Variables,
): DockerfileOutline {
  type Stage = Pick<DockerfileOutline, 'stage' | 'copies'> & { ENTRYPOINT: string[]; CMD: string[] };
  const stages: Stage[] = [];
  let isFromGo = false;
  for (const line of lines) {
    const [first = '', ...all] = filled(line, variables)
      .replace(/[[\],]/g, ' ')
      .trim()
      .split(/\s+/);
    const [keyword, words, stage] = [first.toUpperCase(), all.filter((word) => !word.startsWith('-')), stages.at(-1)];
    if (keyword === 'FROM') {
      const { ENTRYPOINT = [], CMD = [], copies = [] } = stages.find((each) => each.stage === words[0]) ?? {};
      isFromGo ||= /golang|go-toolset/.test(words[0] ?? '');
      stages.push({ stage: words[2], ENTRYPOINT, CMD, copies: copies.slice(0, 200) });
    } else if (stage && (keyword === 'ENTRYPOINT' || keyword === 'CMD')) stage[keyword] = words;
    else if (stage && (keyword === 'COPY' || keyword === 'ADD')) {
      const isFromStage = all.some((word) => word.startsWith('--from'));
      for (const source of words.slice(0, -1)) stage.copies.push({ source, target: words.at(-1)!, isFromStage });
    }
  }
  const { stage, ENTRYPOINT = [], CMD = [], copies = [] } = stages.at(-1) ?? {};
  const runs = [...ENTRYPOINT, ...CMD].map((word) => posix.basename(word));
  return { name, path, stage, isFromGo, runs, copies, choices: choicesIn(lines, variables), images: [] };
}
