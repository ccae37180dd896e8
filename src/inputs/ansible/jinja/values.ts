// What cannot be known offline is text between two marks, which says why. So it survives filters and a trip through YAML.
import { isRecord } from '../../../k8s/object.js';

const UNKNOWN = /⟦([^⟦⟧]*)⟧/;

/** Ansible's `omit`, which takes away the key that it is the value of. */
export const OMIT = '__omit_place_holder__';

/** The most characters that a value, or what a template gives, may have. */
export const MAX_LENGTH = 1024 * 1024;

/** `cause` is a clause, such as `size has no value`. */
export function unknown(cause: string): string {
  return `⟦${cause.replace(/[^\w ./-]/g, '')}⟧`;
}

export function isUnknown(value: unknown): boolean {
  return typeof value === 'string' && UNKNOWN.exec(value)?.[0] === value;
}

/** Why a value, or some part of it, is unknown. */
export function causeIn(value: unknown): string | undefined {
  return UNKNOWN.exec(typeof value === 'string' ? value : (JSON.stringify(value) ?? ''))?.[1];
}

export function withStandIns(text: string): string {
  return text.replace(new RegExp(UNKNOWN, 'g'), 'unknown');
}

export function isTruthy(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

export function mapValues(
  record: Record<string, unknown>,
  change: (value: unknown, key: string) => unknown,
): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}

/** A field or an item, and never something that JavaScript adds to every value. */
export function childOf(value: unknown, step: string | number): unknown {
  if (isUnknown(value)) return value;
  if (Array.isArray(value)) return typeof step === 'number' ? value.at(step) : undefined;
  return isRecord(value) && Object.hasOwn(value, step) ? value[step] : undefined;
}

function pythonLiteral(value: unknown): string {
  if (typeof value === 'string') return /['\\\n]/.test(value) ? JSON.stringify(value) : `'${value}'`;
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (Array.isArray(value)) return `[${value.map(pythonLiteral).join(', ')}]`;
  if (!isRecord(value)) return typeof value === 'number' ? String(value) : 'None';
  const entries = Object.entries(value).map(([key, item]) => `${pythonLiteral(key)}: ${pythonLiteral(item)}`);
  return `{${entries.join(', ')}}`;
}

/** As Python's `str` gives it. */
export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : pythonLiteral(value);
}
