import { expect } from 'vitest';
import { folderWith, sccout } from './files.js';

interface Example {
  files: Record<string, string>;
  args: string[];
}

function patched(files: Example['files'], diff: string) {
  const side = (dropped: string) =>
    diff
      .split(/(?<=\n)/)
      .flatMap((line) => (line.startsWith(dropped) ? [] : line.slice(1)))
      .join('');
  const [before, after] = [side('+'), side('-')];
  expect(Object.values(files).join('').split(before), 'a diff must match in one place').toHaveLength(2);
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [name, text.replace(before, () => after)]));
}

function withBlocks(example: Example, section: string): Example {
  let { files, args } = example;
  for (const [, language, code] of section.matchAll(/^```(\w+)\n([^]*?)^```/gm)) {
    if (language === 'sh') args = code.trim().split(/\s+/).slice(1);
    else if (language === 'diff') files = patched(files, code);
    else if (language === 'go') files = { ...files, 'main.go': code };
    else if (language === 'json') files = { ...files, 'cluster.json': code };
    else if (language === 'dockerfile') files = { ...files, Dockerfile: code };
    else files = { ...files, [/^# (\S+)\n/.exec(code)?.[1] ?? 'app.yaml']: code };
  }
  return { files, args };
}

/**
 * A `yaml` block is the file that its first comment names, or else app.yaml; a `dockerfile` block is Dockerfile,
 * a `go` block main.go, and a `json` block cluster.json. An `sh` block is the command, by default `sccout check app.yaml`.
 * The good example starts from the bad one, which its blocks replace or a `diff` changes.
 */
export function examplesOf(page: string) {
  const [, badSection, goodSection] = page.split(/^## (?:Bad|Good)$/m);
  const bad = withBlocks({ files: {}, args: ['check', 'app.yaml'] }, badSection);
  return { bad, good: withBlocks(bad, goodSection) };
}

/** Each finding as `error scc/rejected`, without the notes in which an audit lists rights that stay at home. */
export function findingsOf({ files, args }: Example, rule?: string): string[] {
  const { stdout, stderr } = sccout([...args, '--format', 'json'], { cwd: folderWith(files) });
  expect(stdout, stderr).not.toBe('');
  const { findings, complete } = JSON.parse(stdout);
  expect(complete || findings.length > 0, 'an example must hold something to judge').toBe(true);
  return findings
    .map(({ severity, rule }) => `${severity} ${rule}`)
    .filter((text) => text === `note ${rule}` || !text.startsWith('note audit/'));
}
