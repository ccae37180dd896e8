import { dirname, join } from 'node:path';
import { bearsAt } from './bearing.js';
import type { OperatorFiles, TextFile } from './files.js';
import type { Context } from './jinja/expression.js';
import { type Rendered, renderTemplate } from './jinja/template.js';
import { causeIn, childOf, textOf, unknown } from './jinja/values.js';
import { type Fields, fill } from './variables.js';

const MAX_NESTING = 8;

/** What the operator's pod and its cluster would answer. */
export interface Surroundings {
  /** Undefined if it is not known. Never this machine's. */
  env: (name: string) => string | undefined;
  /** The groups that are known to be served. Others may be too. */
  apiGroups: readonly string[];
}

/** A file that a task has read, as a template or as it is. */
export interface Reading extends Rendered {
  file: TextFile;
  isTemplate: boolean;
}

/** The lookup plugins that can be answered offline. */
export class Lookups {
  /** The latest last, without those that a template has looked up. */
  readonly readings: Reading[] = [];
  /** For each template that is being rendered, those that it has looked up. */
  readonly #open: { file: TextFile; parts: Reading[] }[] = [];
  readonly #parts = new Map<Reading, Reading[]>();
  readonly #files: OperatorFiles;
  readonly #surroundings: Surroundings;

  constructor(files: OperatorFiles, surroundings: Surroundings) {
    this.#files = files;
    this.#surroundings = surroundings;
  }

  /** A reading, and all that went into it. */
  withParts(reading: Reading): Reading[] {
    return [reading, ...(this.#parts.get(reading) ?? []).flatMap((part) => this.withParts(part))];
  }

  find(name: string, part: 'templates' | 'files', folders: readonly string[]): TextFile | undefined {
    const nearby = this.#open.map(({ file }) => dirname(file.path));
    return this.#files.find(name, [...folders.flatMap((folder) => [join(folder, part), folder]), ...nearby]);
  }

  read(name: unknown, isTemplate: boolean, folders: readonly string[], context: Context): string {
    const file = this.find(textOf(name), isTemplate ? 'templates' : 'files', folders);
    if (!file) return unknown(causeIn(name) ?? 'a file that is looked up is not in the project');
    if (this.#open.length > MAX_NESTING) return unknown('templates look up each other too deeply');
    const parts: Reading[] = [];
    this.#open.push({ file, parts });
    const plain: Rendered = { text: file.text.trimEnd(), lines: [], values: [], gaps: [], untaken: [] };
    let reading: Reading;
    try {
      reading = { ...(isTemplate ? renderTemplate(file.text, context, true) : plain), file, isTemplate };
    } finally {
      this.#open.pop();
    }
    this.#parts.set(reading, parts);
    const outer = this.#open.at(-1);
    (outer?.parts ?? this.readings).push(reading);
    const flaw = reading.fault ?? (outer && reading.gaps.find((gap) => bearsAt(file, gap)));
    return flaw ? unknown(flaw.cause) : reading.text;
  }

  lookup(plugin: string, terms: unknown[], named: Fields, folders: readonly string[], context: Context): unknown {
    // Ansible fills in a lookup's terms once more.
    const term = fill(terms[0], context);
    const name = plugin.split('.').at(-1)!;
    if (name === 'k8s' && named.cluster_info === 'api_groups') return this.#surroundings.apiGroups;
    if (terms.length === 1 && (name === 'template' || name === 'file')) {
      const variable = (own: string): unknown => childOf(named.template_vars, own) ?? context.variable(own);
      return this.read(term, name === 'template', folders, { ...context, variable });
    }
    if (terms.length === 1 && name === 'vars')
      return context.variable(textOf(term)) ?? named.default ?? unknown(`${textOf(term)} has no value`);
    if (terms.length !== 1 || name !== 'env') return unknown(`the lookup ${name} is answered only at run time`);
    const value = causeIn(term) ? undefined : this.#surroundings.env(textOf(term));
    return value === undefined
      ? unknown(`the environment variable ${textOf(term)} is not known`)
      : value || (named.default ?? '');
  }
}
