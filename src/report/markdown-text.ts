import { printable } from './terminal.js';

/** Words that no Markdown dialect turns into a link, mention, emoji, formula or style. */
const HARMLESS = /^(?!.*www\.)[\p{L}\p{N}.,;'"()/=%…→-]*:?$/iu;

/** A name, shown as it is. Code is the one place where GitHub makes no mentions or references. */
export function code(text: string): string {
  const shown = printable(text);
  if (/^[^`|<>&\\]+$/.test(shown)) return `\`${shown}\``;
  // A code span cannot hold all of these both in a table and outside one.
  return `<code>${shown.replace(/[!-,.:-@[-`{-~]/g, (character) => `&#${character.charCodeAt(0)};`)}</code>`;
}

/** A sentence that may hold text from the input. It must not start a line, where more is syntax. */
export function prose(text: string): string {
  return printable(text).replace(/\S+/g, (word) => {
    if (HARMLESS.test(word)) return word;
    const end = /[.,;:]$/.test(word) ? -1 : word.length;
    return code(word.slice(0, end)) + word.slice(end);
  });
}

export function tableRow(cells: readonly string[]): string {
  return `| ${cells.join(' | ')} |`;
}

/** As many items as fit into `room` characters, with a line break or two after each. */
export function fitting(items: readonly string[], room: number): string[] {
  let left = room;
  return items.filter((item) => (left -= item.length + 2) >= 0);
}
