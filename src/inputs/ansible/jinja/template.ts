import { isRecord } from '../../../k8s/object.js';
import { type Context, decide, evaluate } from './expression.js';
import { variablesIn } from './rewrite.js';
import { type Clause, type Node, parseTemplate, TemplateFault } from './syntax.js';
import { causeIn, childOf, isUnknown, MAX_LENGTH, textOf, unknown } from './values.js';

const MAX_INCLUDES = 100;
const CHARACTERS_PER_STEP = 100;
const MUTATION = /(\w+)[\w.[\]'"]{0,200}\.(?:append|extend|insert|pop|remove|setdefault|update)\(/;
const INCLUDE = /\{%[-+]?\s*include\s+["']([^"']+)["']/g;

/** Lines of a template, from and to. */
export interface Lines {
  line: number;
  end: number;
}

/** Lines of a template, with the lines of included templates that they stand for. */
export interface Span extends Lines {
  included?: (Lines & { template: { text: string } })[];
}

export interface Rendered {
  text: string;
  /** The template's line for each line of `text`. */
  lines: number[];
  /** What each `{{ }}` gave. */
  values: unknown[];
  /** Where the text may lack something, or have too much, because of what is unknown. */
  gaps: (Span & { cause: string })[];
  /** The branches that were not taken, with the variables that decided it. */
  untaken: (Span & { variables: string[] })[];
  /** Set if the text is of no use. */
  fault?: { line: number; cause: string };
}

type Locals = Map<string, unknown>;

/** The variable that a tag changes by calling one of its methods. */
function changedBy(node: Node): string | undefined {
  if (node.type === 'text') return undefined;
  return MUTATION.exec(node.type === 'output' ? node.expression : node.clauses[0]!.rest)?.[1];
}

/** The variables that some tags set or change. */
function targetsIn(nodes: readonly Node[]): string[] {
  return nodes.flatMap((node) => {
    const clauses = node.type === 'statement' ? node.clauses : [];
    const set = clauses[0]?.keyword === 'set' ? /^\w+/.exec(clauses[0].rest)?.[0] : undefined;
    return [changedBy(node) ?? set ?? [], ...clauses.map(({ body }) => targetsIn(body))].flat();
  });
}

class Renderer {
  readonly result: Rendered = { text: '', lines: [1], values: [], gaps: [], untaken: [] };
  /** The innermost first. Each pass of a loop has its own. */
  #scopes: Locals[] = [new Map<string, unknown>()];
  #isLineBlank = true;
  #includes = 0;
  /** The line of the `include` that is being rendered. */
  #includedAt: number | undefined;
  /** The template that is being rendered, which may be an included one. */
  #template: { text: string };
  readonly #context: Context;
  readonly #isFile: boolean;

  constructor(text: string, outer: Context, isFile: boolean) {
    const variable = (name: string): unknown => {
      const scope = this.#scopes.find((each) => each.has(name));
      return scope ? scope.get(name) : outer.variable(name);
    };
    this.#context = { ...outer, variable };
    this.#isFile = isFile;
    this.#template = { text };
  }

  render(nodes: readonly Node[]): void {
    this.#context.spend(nodes.length + 1);
    for (const [at, node] of nodes.entries()) {
      if (node.type === 'text') this.#write(node.text, node.line, 1);
      else if (node.type === 'output') this.#output(node.expression, node.line, nodes[at + 1]);
      else this.#statement(node.clauses);
      const changed = changedBy(node);
      if (changed) this.#forget([changed], `${changed} is changed in place`);
    }
  }

  #write(text: string, first: number, step: 0 | 1): void {
    const { lines } = this.result;
    this.result.text += text;
    if (this.result.text.length > MAX_LENGTH) throw new TemplateFault('it gives too much text', first);
    for (const [at, part] of text.split('\n').entries()) {
      const line = this.#includedAt ?? first + at * step;
      if (at > 0) lines.push(line);
      else if (this.#isLineBlank) lines[lines.length - 1] = line;
      this.#isLineBlank = (at > 0 || this.#isLineBlank) && !part.trim();
    }
  }

  #span(line: number, end: number): Span {
    const template = this.#template;
    const included = this.#includedAt === undefined ? [] : [{ template, line, end }];
    if (template.text.includes('include')) {
      const own = template.text
        .split('\n')
        .slice(line - 1, end)
        .join('\n');
      included.push(...this.#includedBy(own).map((text) => ({ template: { text }, line: 1, end: Infinity })));
    }
    return { line: this.#includedAt ?? line, end: this.#includedAt ?? end, ...(included.length > 0 && { included }) };
  }

  /** What a text would include if it were rendered, however deeply. */
  #includedBy(text: string): string[] {
    const texts = new Set([text]);
    for (const each of texts) {
      this.#context.spend(each.length / CHARACTERS_PER_STEP);
      for (const [, name] of each.matchAll(INCLUDE)) texts.add(this.#context.source(name!) ?? text);
    }
    return [...texts].slice(1);
  }

  #evaluate(expression: string): unknown {
    return evaluate(expression, this.#context, { keepsBackslashes: !this.#isFile });
  }

  #output(expression: string, line: number, next: Node | undefined): void {
    const value = this.#evaluate(expression);
    this.result.values.push(value);
    // On a line of its own it stands for entries, and a word in their place would not be YAML.
    const isAlone = this.#isLineBlank && (next?.type !== 'text' || /^[ \t]*(?:\n|$)/.test(next.text));
    if (this.#isFile && isAlone && isUnknown(value))
      this.result.gaps.push({ ...this.#span(line, line), cause: causeIn(value)! });
    else this.#write(value === null ? '' : textOf(value), line, 0);
  }

  #forget(names: readonly string[], cause: string): void {
    for (const name of names) for (const scope of this.#scopes) scope.set(name, unknown(cause));
  }

  /** Leaves out clauses of which it is unknown whether they run. */
  #skip(clauses: readonly Clause[], cause: string): void {
    this.result.gaps.push({ ...this.#span(clauses[0]!.line, clauses.at(-1)!.end), cause });
    this.#forget(targetsIn(clauses.flatMap(({ body }) => body)), cause);
  }

  #statement(clauses: readonly Clause[]): void {
    const { keyword, rest, line } = clauses[0]!;
    if (keyword === 'if') this.#choose(clauses);
    else if (keyword === 'for') this.#loop(clauses);
    else if (keyword === 'filter') this.#filter(clauses[0]!);
    else if (keyword === 'include') this.#include(rest, line);
    else if (keyword === 'set') {
      const [, name, expression] = /^(\w+)\s*=([^]*)/.exec(rest) ?? [];
      if (name) this.#scopes[0]!.set(name, this.#evaluate(expression!));
      else this.#forget(rest.split(/[=.|]/)[0]!.match(/\w+/g) ?? [], 'this form of set is not followed');
    }
    // These write nothing, and a call of what they define is unknown.
    else if (!['do', 'macro', 'import', 'from'].includes(keyword))
      throw new TemplateFault(`the tag ${keyword} is not followed`, this.#includedAt ?? line);
  }

  #choose(clauses: readonly Clause[]): void {
    const variables: string[] = [];
    let isTaken = false;
    for (const [at, { keyword, rest, line, end, body }] of clauses.entries()) {
      variables.push(...variablesIn(rest));
      const holds: boolean | string = !isTaken && (keyword === 'else' || decide(rest, this.#context));
      if (typeof holds === 'string') {
        // Any one branch makes a whole object.
        this.render(clauses.find((clause) => clause.keyword === 'else')?.body ?? []);
        return this.#skip(clauses.slice(at), holds);
      }
      if (holds) this.render(body);
      else this.result.untaken.push({ ...this.#span(line, end), variables: [...variables] });
      isTaken ||= holds;
    }
    return undefined;
  }

  #loop(clauses: readonly Clause[]): void {
    const [{ rest, line, end, body }, otherwise] = clauses as [Clause, Clause?];
    const [, targets = '', source = '', filter] =
      /^([\w\s,()]+?)\sin\b([^]+?)(?:\sif\s((?![^]*\selse\s)[^]+))?$/.exec(rest) ?? [];
    const names = targets.match(/\w+/g) ?? [];
    const given = this.#evaluate(source);
    const all: unknown = isRecord(given) ? Object.keys(given) : given === '' ? [] : given;
    if (!Array.isArray(all)) return this.#skip(clauses, causeIn(given) ?? 'a loop has no list');

    this.#context.spend(all.length);
    const outer = this.#scopes;
    const scopes = all.map(
      (item): Locals => new Map(names.map((name, at) => [name, names.length > 1 ? childOf(item, at) : item])),
    );
    const passes = scopes.filter((scope) => {
      this.#scopes = [scope, ...outer];
      const holds = filter === undefined || decide(filter, this.#context);
      if (typeof holds === 'string') this.#skip(clauses, holds);
      return holds === true;
    });
    for (const [at, scope] of passes.entries()) {
      const { length } = passes;
      this.#scopes = [
        scope.set('loop', { index: at + 1, index0: at, first: at === 0, last: at === length - 1, length }),
        ...outer,
      ];
      this.render(body);
    }
    this.#scopes = outer;
    if (passes.length > 0) return undefined;
    this.result.untaken.push({ ...this.#span(line, end), variables: variablesIn(source) });
    return this.render(otherwise?.body ?? []);
  }

  #filter({ rest, line, body }: Clause): void {
    const start = this.result.text.length;
    this.render(body);
    const given = this.result.text.slice(start);
    const variable = (name: string): unknown => (name === '_body' ? given : this.#context.variable(name));
    const filtered = textOf(evaluate(`_body | ${rest}`, { ...this.#context, variable }));
    if (isUnknown(filtered)) throw new TemplateFault(causeIn(filtered)!, this.#includedAt ?? line);
    // Each line keeps its place, as it does under `indent`.
    const { lines } = this.result;
    const added = filtered.split('\n').length - given.split('\n').length;
    this.result.lines = Array.from({ length: lines.length + added }, (_, at) => lines[at] ?? lines.at(-1)!);
    this.result.text = this.result.text.slice(0, start) + filtered;
  }

  #include(expression: string, line: number): void {
    const [outer, template] = [this.#includedAt, this.#template];
    const name = this.#evaluate(expression.replace(/(?:\signore missing)?(?:\swith context)?$/, ''));
    if (causeIn(name)) throw new TemplateFault(causeIn(name)!, outer ?? line);
    const text = this.#context.source(textOf(name)) ?? (/\signore missing\b/.test(expression) ? '' : undefined);
    if (text === undefined) throw new TemplateFault('an included template is not found', outer ?? line);
    if (++this.#includes > MAX_INCLUDES) throw new TemplateFault('it includes too many templates', outer ?? line);
    this.#includedAt ??= line;
    this.#template = { text };
    this.render(parseTemplate(text.replace(/\n$/, '')));
    this.#includedAt = outer;
    this.#template = template;
  }
}

/** Renders a template file, or else a string among variables and tasks, as far as it is known. */
export function renderTemplate(text: string, context: Context, isFile: boolean): Rendered {
  context.spend(text.length / CHARACTERS_PER_STEP);
  const renderer = new Renderer(text, context, isFile);
  try {
    renderer.render(parseTemplate(text));
    context.spend(renderer.result.text.length / CHARACTERS_PER_STEP);
    return renderer.result;
  } catch (error) {
    if (!(error instanceof TemplateFault)) throw error;
    return { ...renderer.result, fault: { line: error.line, cause: error.message } };
  }
}
