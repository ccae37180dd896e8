import type { InstallSummary } from '../core/report.js';

/** Control characters, those that reorder or hide text, and those that XML forbids. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Text from the input, with nothing left in it that a terminal would act on. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) =>
    character === '\t' ? ' ' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** GitHub's runner obeys a line that starts with `::NAME`, and the older form `##[NAME]` anywhere in a line. */
const WORKFLOW_COMMAND = /^([^\S\r\n]*:):(?=\p{L})|##\[/gmu;

/** Text that is safe in the log of a GitHub job. In JSON, the escapes change no value. */
export function withoutCommands(text: string): string {
  if (!/::|##\[/.test(text)) return text;
  return text.replace(WORKFLOW_COMMAND, (_, start?: string) => (start ? `${start}\\u003a` : '##\\u005b'));
}

export type Style = 'red' | 'yellow' | 'cyan' | 'green' | 'bold' | 'dim';
export type Paint = (style: Style, text: string) => string;

export interface TextOptions {
  verbose?: boolean;
  paint?: Paint;
}

export const unpainted: Paint = (_, text) => text;

export interface Cell {
  text: string;
  style?: Style;
}

/** Rows with their columns lined up. */
export function table(rows: readonly (readonly Cell[])[], paint: Paint): string[] {
  const widths: number[] = [];
  const safe = rows.map((row) => row.map(({ text, style }) => ({ text: printable(text), style })));
  for (const row of safe)
    row.forEach(({ text }, column) => (widths[column] = Math.max(widths[column] ?? 0, text.length)));
  return safe.map((row) =>
    row
      .map(
        ({ text, style }, column) =>
          (style ? paint(style, text) : text) + ' '.repeat((widths[column] ?? 0) - text.length),
      )
      .join('  ')
      .trimEnd(),
  );
}

/**
 * An install's name for a terminal, without the `folder` prefix. `.` and the `(#2)` of loose manifests beside a
 * kustomization are put in words, since neither is clear alone.
 */
export function installTitle(name: string, installs: readonly InstallSummary[], folder = ''): string {
  const typeOf = (wanted: string): string | undefined => installs.find((install) => install.name === wanted)?.type;
  const path = name.replace(/ \(#2\)$/, '');
  const isSecond = path !== name && typeOf(name) === 'manifests' && typeOf(path) !== 'manifests';
  if (isSecond) return path === '.' ? 'loose manifests' : `${printable(path.slice(folder.length))} (loose manifests)`;
  const type = name === '.' ? typeOf(name) : undefined;
  if (type === undefined) return printable(name.slice(folder.length));
  return type === 'manifests' ? 'loose manifests' : `this ${type}`;
}
