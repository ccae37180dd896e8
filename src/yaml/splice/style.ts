import { isScalar, type ParsedNode } from 'yaml';
import { isRecord } from '../../k8s/object.js';
import { itemLines, toYaml } from '../write.js';

/** How the text around an edit is written. */
export interface Style {
  newline: string;
  isJson: boolean;
  /** One level of indentation; empty for JSON on one line. */
  step: string;
  /** How far a list's dashes stand in from its key. */
  listStep: string;
  /** What follows a comma or colon inside brackets. */
  space: string;
}

export const isJsonText = (text: string): boolean => /^\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:/.test(text);

export function styleOf(text: string, newline: string): Style {
  if (isJsonText(text)) {
    const step = /\n([ \t]+)\S/.exec(text)?.[1] ?? '';
    return { newline, isJson: true, step, listStep: '', space: /^[^:]*: /.test(text) ? ' ' : '' };
  }
  const step = /^( *)[^\s#-][^\n]*:\r?\n\1( +)[^\s#-]/m.exec(text)?.[2] ?? '  ';
  const listStep = /^( *)[^\s#-][^\n]*:\r?\n\1( *)- /m.exec(text)?.[2] ?? '';
  return { newline, isJson: false, step, listStep, space: ' ' };
}

export function isBlockValue(value: unknown): boolean {
  return (Array.isArray(value) || isRecord(value)) && Object.keys(value).length > 0;
}

const entriesOf = (value: object): [string, unknown][] =>
  Object.entries(value).filter(([, item]) => item !== undefined);

/** The indentation of a block value whose key has this one. */
export const indentFor = (value: unknown, indent: string, style: Style): string =>
  indent + (Array.isArray(value) ? style.listStep : style.step);

/** Block YAML whose later lines are indented. It has no final line break. */
export function blockText(value: unknown, indent: string, style: Style): string {
  if (!isBlockValue(value)) return toYaml(value).trimEnd();
  const lines = entriesOf(value as object).map(([key, item]) => {
    const inner = Array.isArray(value) ? `${indent}  ` : indentFor(item, indent, style);
    const text = isBlockValue(item) ? blockText(item, inner, style) : itemLines(item, inner).join(style.newline);
    if (Array.isArray(value)) return `- ${text}`;
    return `${toYaml(key).trimEnd()}:${isBlockValue(item) ? style.newline + inner : ' '}${text}`;
  });
  return lines.join(style.newline + indent);
}

/** A value on one line, fit to stand inside brackets. */
export function flowText(value: unknown, style: Style): string {
  const { space } = style;
  if (Array.isArray(value)) return `[${value.map((item) => flowText(item, style)).join(`,${space}`)}]`;
  if (isRecord(value)) {
    const entries = entriesOf(value).map(([key, item]) => `${flowText(key, style)}:${space}${flowText(item, style)}`);
    return `{${entries.join(`,${space}`)}}`;
  }
  const plain =
    style.isJson || typeof value !== 'string' || !/^[\w./-]+$/.test(value) ? undefined : toYaml(value).trimEnd();
  return plain ?? JSON.stringify(value);
}

/** A value inside brackets. JSON takes several lines if the rest does, indented like the line that it starts on. */
export function bracketedText(value: unknown, indent: string, style: Style): string {
  if (!style.isJson || !style.step) return flowText(value, style);
  return JSON.stringify(value, undefined, style.step).replaceAll('\n', style.newline + indent);
}

/** A string in the quotes that another has, if it has any. */
export function quotedLike(model: ParsedNode | null | undefined, value: unknown): string | undefined {
  if (!isScalar(model) || typeof value !== 'string' || !/^[ -~]*$/.test(value)) return undefined;
  if (model.type === 'QUOTE_DOUBLE') return JSON.stringify(value);
  return model.type === 'QUOTE_SINGLE' ? `'${value.replaceAll("'", "''")}'` : undefined;
}
