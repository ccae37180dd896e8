import { printable } from './terminal.js';

/** Few enough that V8 frees a piece with its quick collections, which take no string above 128 KiB. */
const ITEMS_A_PIECE = 10;

/** JSON leaves some characters raw that a terminal acts on; escaping them changes no value. */
export function renderJson(report: unknown): string {
  return `${JSON.stringify(report, undefined, 2).replace(/[^\n -~]+/g, printable)}\n`;
}

/** The text of `renderJson` in short pieces, so that a large report is never in memory a second time. */
export function* jsonPieces(report: object): Generator<string> {
  let lead = '{\n';
  for (const [key, value] of Object.entries(report) as [string, unknown][]) {
    if (value === undefined) continue;
    const member = (content: unknown): string => renderJson({ [key]: content }).slice('{\n'.length, -'\n}\n'.length);
    if (!Array.isArray(value) || value.length === 0) yield lead + member(value);
    else {
      const [opening, closing] = [member([]).slice(0, -1), '\n  ]'];
      for (let from = 0; from < value.length; from += ITEMS_A_PIECE) {
        const items = member(value.slice(from, from + ITEMS_A_PIECE)).slice(opening.length, -closing.length);
        yield (from === 0 ? lead + opening : ',') + items;
      }
      yield closing;
    }
    lead = ',\n';
  }
  yield '\n}\n';
}
