import { posix } from 'node:path';
import { addTo } from '../../core/collections.js';
import { heldByText } from '../../core/contents.js';
import { type Holds, mostOf } from '../../core/unjudged.js';
import { decode } from '../../host/file-text.js';
import type { Span } from '../../yaml/lines.js';
import { editTemplate } from './actions.js';
import { type Chart, selfAndSubcharts } from './chart.js';
import { fileIn } from './names.js';
import type { ValuesFile } from './values.js';

export interface Action {
  code: string;
  /** In its body's text. */
  offset: number;
}

/** A file's own text, or one of its named templates. */
export interface Body {
  /** With the actions, but without comments. */
  text: string;
  actions: Action[];
}

const OPENS = /^\{\{-?\s*(?:if|range|with|block|define)\b/;
const CLOSES = /^\{\{-?\s*end\b/;
const COMMENT = /^\{\{-?\s*\/\*/;
const DEFINES = /^\{\{-?\s*define\s+"([^"]+)"/;
const QUOTED = /"((?:[^"\\\n]|\\.)*)"/g;

const withoutComments = (yaml: string): string => yaml.replaceAll(/^[ \t]*#.*$/gm, '');

/** The templates of a chart and its subcharts, and what each of them calls. */
export class TemplateGraph {
  /** By their names in reports. Values and other files are among them, since `tpl` renders those too. */
  readonly files = new Map<string, Body>();
  /** The files that Helm renders by itself. */
  readonly rendered = new Set<string>();
  readonly #named = new Map<string, Body[]>();

  constructor(chart: Chart, values: readonly ValuesFile[]) {
    for (const { location, files } of selfAndSubcharts(chart)) {
      for (const [path, content] of files) {
        if (path.startsWith('crds/') || /(?:\.md|NOTES\.txt)$/i.test(path) || !content.includes('{')) continue;
        const [file, isTemplate] = [fileIn(location, path), path.startsWith('templates/')];
        const body = this.#read(isTemplate ? decode(content) : withoutComments(decode(content)));
        if (isTemplate && posix.basename(path).startsWith('_')) continue;
        this.files.set(file, body);
        if (isTemplate) this.rendered.add(file);
      }
    }
    for (const { name, text } of values) this.files.set(name, this.#read(withoutComments(text)));
  }

  get all(): Body[] {
    return [...this.files.values(), ...[...this.#named.values()].flat()];
  }

  /** Any string that names a template counts as a call, since names are also passed around. */
  namedIn(code: string): Body[] {
    return [...code.matchAll(QUOTED)].flatMap(([, name = '']) => this.#named.get(name) ?? []);
  }

  /** What the code calls, directly or not. */
  calledBy(code: string): Body[] {
    const reached = new Set(this.namedIn(code));
    for (const { actions } of reached)
      for (const body of actions.flatMap((each) => this.namedIn(each.code))) reached.add(body);
    return [...reached];
  }

  #read(template: string): Body {
    const own: Body = { text: '', actions: [] };
    let [current, depth] = [own, 0];
    editTemplate(template, {
      text: (text) => {
        current.text += text;
        return '';
      },
      action: (code) => {
        if (COMMENT.test(code)) return '';
        const name = DEFINES.exec(code)?.[1];
        if (name !== undefined) addTo(this.#named, name, (current = { text: '', actions: [] }));
        current.actions.push({ code, offset: current.text.length });
        current.text += code;
        if (current !== own && (depth += Number(OPENS.test(code)) - Number(CLOSES.test(code))) === 0) current = own;
        return '';
      },
    });
    return own;
  }
}

const VARIABLE = /\$\w+/g;
const ASSIGNED = /(\$\w+)\s*(?:,|:?=(?!=))|\b(?:set|merge\w*|mustMerge\w*)\s+(\$\w+)/g;
const ELSE = /^\{\{-?\s*else\b/;
const SILENT =
  /^\{\{-?\s*(?:(?:if|range|with|block|define|else|end|fail|break|continue)\b|\$\w+\s*:?=|"[^"]*"\s*-?\}\})/;
const CALL = /^\{\{-?\s*(?:include|template)\b/;
/** Values are one map for all templates, so what one stores there any other may read. */
const STORES = /\b(?:set|merge\w*|mustMerge\w*)\s+(?:\$\w*)?\.Values\b/;

/** Follows something that a template asks for through variables, blocks and helpers, to the objects that it decides. */
export class Influence {
  readonly #graph: TemplateGraph;
  readonly #pattern: RegExp;
  readonly #asking: Set<Body>;
  /** Whether the answer may end up in the values. */
  readonly isStored: boolean;

  /** `pattern` matches the actions that ask. */
  constructor(graph: TemplateGraph, pattern: RegExp) {
    this.#graph = graph;
    this.#pattern = pattern;
    this.#asking = new Set(graph.all.filter(({ actions }) => actions.some(({ code }) => pattern.test(code))));
    this.isStored =
      this.#asking.size > 0 &&
      graph.all.some(
        ({ actions }) => actions.some(({ code }) => STORES.test(code)) && actions.some(({ code }) => this.#asks(code)),
      );
  }

  bearsOn(file: string): boolean {
    return this.#asking.size > 0 && this.#spansIn(this.#graph.files.get(file)!).length > 0;
  }

  /** The most that the answer decides in a file. */
  heldIn(file: string): Holds | undefined {
    if (this.#asking.size === 0) return undefined;
    const body = this.#graph.files.get(file)!;
    const isRendered = this.#graph.rendered.has(file);
    return mostOf(
      this.#spansIn(body).map((span) => {
        const inner = body.actions.filter(({ offset }) => span.start <= offset && offset < span.end);
        if (isRendered && inner.some((action) => this.#printsObjects(body, action))) return 'rights';
        const called = this.#graph.calledBy(inner.map(({ code }) => code).join('\n')).map(({ text }) => text);
        const own = [body.text.slice(span.start, span.end), ...called].join('\n');
        const holds = heldByText([documentsAround(body.text, span), ...called].join('\n'));
        // A workload that only has a field decided, such as a password, is judged all the same.
        return holds === 'pods' && !/^kind\s*:/m.test(own) ? undefined : holds;
      }),
    );
  }

  #asks(code: string): boolean {
    return this.#pattern.test(code) || this.#graph.calledBy(code).some((body) => this.#asking.has(body));
  }

  /** The blocks that the answer opens or closes, and the actions that print it. */
  #spansIn({ actions }: Body): Span[] {
    const spans: Span[] = [];
    const variables = new Set<string>();
    const blocks: { start: number; isDecided: boolean }[] = [];
    for (const { code, offset } of actions) {
      const end = offset + code.length;
      const knows =
        this.#asks(code) ||
        (this.isStored && code.includes('.Values')) ||
        (code.match(VARIABLE) ?? []).some((name) => variables.has(name));
      if (knows || blocks.some(({ isDecided }) => isDecided))
        for (const [, assigned, changed] of code.matchAll(ASSIGNED))
          if (assigned !== '$_') variables.add(assigned ?? changed!);
      if (OPENS.test(code)) blocks.push({ start: offset, isDecided: knows });
      else if (ELSE.test(code) && blocks.length > 0) blocks.at(-1)!.isDecided ||= knows;
      else if (CLOSES.test(code)) {
        const block = blocks.pop();
        if (block?.isDecided) spans.push({ start: block.start, end });
      } else if (knows && !SILENT.test(code)) spans.push({ start: offset, end });
    }
    return spans;
  }

  /** What is printed without any indentation is a whole object from the values or a file. */
  #printsObjects({ text }: Body, { code, offset }: Action, seen = new Set<Body>()): boolean {
    const before = text.slice(0, offset).replaceAll(/\{\{[^]*?\}\}|^#.*$/gm, '');
    const isOutermost = /(?:^|\n)(?:---)?$/.test(
      code.startsWith('{{-') ? before.trimEnd() : before.replace(/(?<=^|---)\s+$/, ''),
    );
    if (!isOutermost || SILENT.test(code) || /\bn?indent\s+[1-9]/.test(code)) return false;
    const called = CALL.test(code) ? this.#graph.namedIn(code) : [];
    if (called.length === 0) return true;
    return called.some(
      (body) =>
        seen.size < seen.add(body).size && body.actions.some((action) => this.#printsObjects(body, action, seen)),
    );
  }
}

function documentsAround(text: string, { start, end }: Span): string {
  const next = text.indexOf('\n---', end);
  return text.slice(Math.max(0, text.lastIndexOf('\n---', start)), next < 0 ? undefined : next);
}
