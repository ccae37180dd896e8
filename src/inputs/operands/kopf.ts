// Reads just enough of an operator's Python to tell which of kopf's handlers make their resource an owner.
import { addTo, groupBy } from '../../core/collections.js';
import { readText } from '../../host/file-text.js';
import type { Project } from '../discovery/project.js';
import { nameWithin } from './shipped.js';

/** A call that sets a blocking owner reference to the resource that is being handled. */
export interface Adoption {
  /** The strings with which the handler names its resource: a group, a version, a plural, a kind. */
  selector: string[];
  call: string;
  at: { file: string; line: number; column: number };
}

interface PythonFunction {
  name: string;
  /** The arguments of each of its kopf decorators. */
  decorators: string[];
  calls: Set<string>;
  adoption?: Omit<Adoption, 'selector'>;
}

const MAX_SOURCE_BYTES = 2 ** 20;
const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test|conftest)\.py$|(?:^|\/)(?:examples?|docs?)\//;
const COMMENT_OR_STRING = /"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|#.*/g;
const STATEMENT = /^(?=[@\w])/m;
const DECORATOR = /^@kopf\.(?:on\.(?:create|update|resume|field|event|timer|daemon)|timer|daemon)\(([^]*)\)/;
const CONSTANT = /^(\w+) *(?::[^=\n]*)?= *(["'])([\w./-]+)\2\s*$/;
const ADOPT = /(?<![\w.])(kopf\.)?(adopt|append_owner_reference)\(/g;
const MOST_FOLLOWED = 500;
const MOST_ARGUMENT_TEXT = 2000;

/** Blanks comments and docstrings, and keeps every position. */
function codeOf(text: string): string {
  return text.replace(COMMENT_OR_STRING, (found) => (/^(?:#|"""|''')/.test(found) ? found.replace(/./g, ' ') : found));
}

/** The arguments of a call, from the text after its parenthesis. */
function argumentsIn(text: string): string[] {
  const found = [''];
  let depth = 0;
  for (const character of text.slice(0, MOST_ARGUMENT_TEXT)) {
    depth += Number('([{'.includes(character)) - Number(')]}'.includes(character));
    if (depth < 0) break;
    found.push(character === ',' && depth === 0 ? '' : found.pop()! + character);
  }
  return found.map((each) => each.trim()).filter(Boolean);
}

/** Any owner but the handler's own `body` may be of another kind. */
function blocksForHandled(call: string): boolean {
  const [, ...rest] = argumentsIn(call).map((each) => each.replace(/\s+/g, ''));
  return rest.every((each) =>
    /^(?:(?:owner=)?body|block_owner_deletion=True|(?:controller|forced|strict|nested)=.*)$/.test(each),
  );
}

function functionsIn(file: string, text: string, constants: Map<string, string[]>): PythonFunction[] {
  const code = codeOf(text);
  const imported = /^from kopf import (\([^)]{0,2000}|.*)/m.exec(code)?.[1] ?? '';
  const functions: PythonFunction[] = [];
  let [decorators, line]: [string[], number] = [[], 1];
  for (const statement of code.split(STATEMENT)) {
    const [, constant, , value] = CONSTANT.exec(statement) ?? [];
    if (constant) addTo(constants, constant, value!);
    const name = /^(?:async +)?def +(\w+)/.exec(statement)?.[1];
    if (name) {
      const call = [...statement.matchAll(ADOPT)].find(
        ({ 0: whole, 1: module, 2: callee, index }) =>
          (module !== undefined || imported.includes(callee!)) &&
          blocksForHandled(statement.slice(index + whole.length)),
      );
      const before = statement.slice(0, call?.index).split('\n');
      const at = { file, line: line + before.length - 1, column: before.at(-1)!.length + 1 };
      const calls = new Set([...statement.matchAll(/\b(\w+)\(/g)].map((match) => match[1]!));
      functions.push({ name, decorators, calls, adoption: call && { call: `kopf.${call[2]}`, at } });
    }
    if (statement.startsWith('@')) decorators.push(...(DECORATOR.exec(statement)?.slice(1) ?? []));
    else decorators = [];
    line += statement.split('\n').length - 1;
  }
  return functions;
}

function selectorOf(decorator: string, constants: ReadonlyMap<string, string[]>): string[] {
  return argumentsIn(decorator).flatMap((argument) => {
    const written = argument.replace(/^(?:group|plural|singular|kind) *= */, '');
    const [, literal, name = ''] = /^(?:["']([\w./-]+)["']|(?:\w+\.)*(\w+))$/.exec(written) ?? [];
    const values = new Set(literal ? [literal] : constants.get(name));
    return values.size === 1 ? [...values] : [];
  });
}

/** Follows calls of top-level functions whose name is defined only once. Ask through `project.once`. */
export async function readAdoptions(project: Project): Promise<Adoption[]> {
  const texts = new Map<string, string>();
  for (const { name, path } of project.named(/\.py$/)) {
    const text = TEST_FILE.test(nameWithin(project, name))
      ? undefined
      : await readText(name, path, { maxBytes: MAX_SOURCE_BYTES });
    if (typeof text === 'string') texts.set(name, text);
  }
  if (![...texts.values()].some((text) => text.includes('@kopf.'))) return [];
  const constants = new Map<string, string[]>();
  const functions = [...texts].flatMap(([file, text]) => functionsIn(file, text.replaceAll('\r\n', '\n'), constants));
  const byName = groupBy(functions, ({ name }) => name);
  return functions.flatMap((handler) => {
    if (handler.decorators.length === 0) return [];
    const reached = new Set([handler]);
    for (const { calls } of reached)
      for (const name of calls)
        if (byName.get(name)?.length === 1 && reached.size < MOST_FOLLOWED) reached.add(byName.get(name)![0]!);
    const adoption = [...reached].find((each) => each.adoption)?.adoption;
    return adoption ? handler.decorators.map((each) => ({ ...adoption, selector: selectorOf(each, constants) })) : [];
  });
}
