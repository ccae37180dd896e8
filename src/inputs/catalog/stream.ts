// A catalogue may be one file of hundreds of megabytes, so it is read a document at a time.
import type { InputError } from '../../core/install.js';
import { MAX_FILE_BYTES, tooLarge } from '../../host/file-text.js';
import { readDocuments, type ReadResult } from '../../yaml/read.js';
import { causedByTemplate } from '../parsing/templates.js';

/** A stretch of a file that ends where a document does. */
export interface Piece {
  /** Counts the pieces of the file from 0. */
  index: number;
  parse: () => ReadResult & { isTemplate?: boolean };
}

/** Gives the offsets in each chunk at which a document has ended. It remembers what came before. */
type Cutter = (chunk: string) => number[];

function yamlCutter(): Cutter {
  let lineStart = '';
  return (chunk) => {
    const cuts: number[] = [];
    for (let from = 0; ;) {
      const next = chunk.indexOf('\n', from) + 1;
      lineStart += chunk.slice(from, Math.min(from + '---'.length - lineStart.length, next || Infinity));
      if (next === 0) return cuts;
      if (lineStart === '---') cuts.push(next);
      [lineStart, from] = ['', next];
    }
  };
}

function jsonCutter(): Cutter {
  const plain = /[^"\\]+/y;
  let [depth, inString, isEscaped] = [0, false, false];
  return (chunk) => {
    const cuts: number[] = [];
    for (let at = 0; at < chunk.length; at++) {
      if (inString && !isEscaped) {
        // Nearly all of a catalogue is base64, which is passed at one step.
        plain.lastIndex = at;
        if (plain.test(chunk) && (at = plain.lastIndex) === chunk.length) break;
      }
      const character = chunk[at];
      if (isEscaped) isEscaped = false;
      else if (character === '"') inString = !inString;
      else if (inString) isEscaped = character === '\\';
      else if (character === '{') depth++;
      else if (character === '}' && --depth === 0) cuts.push(at + 1);
    }
    return cuts;
  };
}

const UTF_16: Readonly<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be' };

async function* decoded(bytes: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of bytes) {
    decoder ??= new TextDecoder(UTF_16[chunk.toString('hex', 0, 2)]);
    yield decoder.decode(chunk, { stream: true });
  }
}

function parsePiece(file: string, text: string, offset: number, linesAbove: number): ReturnType<Piece['parse']> {
  const read = readDocuments(file, text);
  const isTemplate = read.problems.length > 0 && causedByTemplate(text, read.problems).length > 0;
  for (const { source } of read.documents) {
    source.line += linesAbove;
    source.offset += offset;
  }
  for (const problem of read.problems) problem.line = (problem.line ?? 1) + linesAbove;
  return { ...read, isTemplate };
}

function lineBreaksIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** Cuts a YAML or JSON stream into its documents, and parses none until it is asked to. */
export async function* piecesOf(file: string, bytes: AsyncIterable<Buffer>): AsyncGenerator<Piece> {
  let cutter: Cutter | undefined;
  let [held, index, offset, lines] = ['', 0, 0, 0];
  const take = (end: string): Piece => {
    const [text, start, above] = [held + end, offset, lines];
    [held, offset, lines] = ['', offset + text.length, lines + lineBreaksIn(text)];
    return { index: index++, parse: () => parsePiece(file, text, start, above) };
  };
  for await (const chunk of decoded(bytes)) {
    if (/\S/.test(chunk)) cutter ??= /^\s*\{/.test(chunk) ? jsonCutter() : yamlCutter();
    let from = 0;
    for (const cut of cutter?.(chunk) ?? []) {
      yield take(chunk.slice(from, cut));
      from = cut;
    }
    held += chunk.slice(from);
    if (held.length > MAX_FILE_BYTES) {
      const message = `a document is ${tooLarge(file).message}`;
      const problem: InputError = { file, line: lines + 1, message, help: 'check that it ends where it should' };
      yield { index, parse: () => ({ documents: [], problems: [problem] }) };
      return;
    }
  }
  yield take('');
}
