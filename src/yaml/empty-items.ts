import { skipBlanks } from './lines.js';

export const NULL = ' ~';

function columnOf(text: string, offset: number): number {
  return offset - text.lastIndexOf('\n', offset);
}

/** The offsets behind each dash that ends its line, where the next line starts with a dash further left. */
export function emptyLastItems(text: string): number[] {
  const offsets: number[] = [];
  const dash = / -(?=[ \t]*\r?\n|[ \t]+#)/g;
  while (dash.test(text)) {
    const end = dash.lastIndex;
    const next = skipBlanks(text, end);
    if (text[next] === '-' && columnOf(text, next) < columnOf(text, end - 1)) offsets.push(end);
    dash.lastIndex = Math.max(end, next - 1);
  }
  return offsets;
}

export function withNulls(text: string, offsets: readonly number[]): string {
  return [0, ...offsets].map((start, index) => text.slice(start, offsets[index])).join(NULL);
}

export function offsetWithoutNulls(offset: number, offsets: readonly number[]): number {
  let [before, high] = [0, offsets.length];
  while (before < high) {
    const middle = (before + high) >> 1;
    if (offsets[middle]! + NULL.length * middle < offset) before = middle + 1;
    else high = middle;
  }
  return offset - NULL.length * before;
}
