import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { describe, expect, it } from 'vitest';
import { Language, Parser } from 'web-tree-sitter';
import { INERT } from '../src/source/go/inert.js';
import { goFile, install, sourceReport } from './support/go.js';

const { resolve } = createRequire(import.meta.url);

/** Where an expression or a statement can stand. `§` is a request, and `¤` a number that is the line's own. */
const IN_FUNCTIONS = [
  '§',
  'x = §',
  'x, x = 1, §',
  'x += §',
  'x := // why\n§',
  'm[§] = 1',
  '(m[§]) = 1',
  '*§ = 1',
  '§.field = 1',
  'm[§]++',
  'm[§]--',
  'var x = §',
  'var (\na = 1\nb, c int = 2, §\n)',
  'return §',
  'return 1, §',
  'return !§',
  'go §',
  'defer §',
  'go use(§)',
  'defer func() { § }()',
  'ch <- §',
  '§ <- 1',
  'nil¤ := 1; nil¤ <- §',
  '<-§',
  '{ § }',
  'again: §',
  'goto end\nreturn\nend: §',
  'outer: for { for { break outer } }; §',
  'for { if x { continue }; § }',
  'if §; x {}',
  'if § {}',
  'if x && § {}',
  'if x || (§) {}',
  'if § != nil {}',
  'if x { § }',
  'if x {} else if § {}',
  'if x { return } else { § }',
  'for § {}',
  'for §; ; {}',
  'for ; §; {}',
  'for ; ; § {}',
  'for ; ; § { return }',
  'for range § {}',
  'for range 3 { § }',
  'for m[§] = range x {}',
  'for _, m[§] = range x {}',
  'for _, each := range § {}',
  'for range func(yield func() bool) { § } {}',
  'switch §; x {}',
  'switch § {}',
  'switch x { case 1, §: }',
  'switch { case §: }',
  'switch x { case 1: § }',
  'switch x { default: § }',
  'switch x { case 1: return; default: break }; §',
  'func(n int) { switch n { case 1: fallthrough; case 2: § } }(1)',
  'switch §; x.(type) {}',
  'switch y := §.(type) {}',
  'switch x.(type) { case int, nil: § }',
  'switch x.(type) { case *corev1.Pod: § }',
  'select { case <-§: }',
  'select { case y := <-§: }',
  'select { case m[§] = <-ch: }',
  'select { case ch <- §: }',
  'select { case <-ch: § }',
  'select { default: § }',
  'x = 1 + §',
  'x = -§',
  'x = §[0]',
  'x = m[§]',
  'x = corev1.Table[§]',
  'x = §[1:]',
  'x = m[§:]',
  'x = m[:§]',
  'x = m[1:2:§]',
  'x = §.field',
  'x = §.(int)',
  'x, ok := §.(int)',
  '§.Method()',
  '§()',
  'm[§]()',
  'm[§](1)',
  'use(1, §)',
  'use(§...)',
  'x = []byte(§)',
  'x = string(§)',
  'x = number(§)',
  'x = (*number)(§)',
  'x = pair[int, int](§)',
  'x = ptr.To[int](§)',
  'x = len(§)',
  'x = new(§)',
  'x = make([]int, §)',
  'x = make([]int, 0, §)',
  'x = append(§, 1)',
  'x = append(x, §...)',
  'x = []int{§}',
  'x = [][]int{{§}}',
  'x = map[int]int{§: 1}',
  'x = map[int]int{1: §}',
  'x = map[[1]int]int{{§}: 1}',
  'x = corev1.ResourceList{§: 1}',
  'x = &corev1.Pod{Spec: §}',
  'x = struct{ a int }{§}',
  'x = func() { § }',
];
const IN_PACKAGES = [
  'var _ = §',
  'var unused¤ = []int{§}',
  'var _ = func() int { return § }()',
  'func init() { § }',
  'type t¤ struct{}\nfunc (t¤) do() { § }\nfunc init() { t¤{}.do() }',
  'type t¤ struct{}\nfunc (*t¤) do() { § }\nfunc init() { (*t¤).do(nil) }',
  'type t¤ func()\nfunc (t¤) do() { § }\nfunc init() { t¤(func() {}).do() }',
  'type t¤ string\nfunc (t¤) do¤() { § }\nfunc init() { t¤("a").do¤() }',
  'type t¤[T any] struct{}\nfunc (*t¤[T]) do() { § }\nfunc init() { (&t¤[int]{}).do() }',
  'func f¤[A, B any]() { § }\nfunc init() { g := f¤[[]int, int]; g() }',
  'func f¤[A any](a A) { § }\nfunc init() { f¤[int](1) }',
];

const LINES = [...IN_FUNCTIONS.map((code) => `func init() {\n${code}\n}`), ...IN_PACKAGES];
const planted = (code: string, index: number) =>
  code.replace('§', `cs.CoreV1().Things${index}s("").Delete(ctx, "", options)`).replaceAll('¤', String(index));
const PROGRAM = goFile(`var cs kubernetes.Interface
type number int
type pair[A, B any] int
func use(...any) {}
func main() {}
${LINES.map(planted).join('\n')}`);

describe("Go's syntax", () => {
  it('hides a request in no position', () => {
    const { findings } = sourceReport({ 'go.mod': 'module example.com/shop\n', 'main.go': PROGRAM }, install());
    const subjects = new Set(findings.map(({ subject }) => subject));
    expect(LINES.filter((_, index) => !subjects.has(`things${index}s`))).toEqual([]);
  });

  it('has no kind of node but those that a request was found under, and those that can hold none', async () => {
    await Parser.init();
    const parser = new Parser().setLanguage(await Language.load(resolve('tree-sitter-go/tree-sitter-go.wasm')));
    const { rootNode } = parser.parse(PROGRAM.replace('new(', 'use('));
    // An instantiation holds only names and types, and leads to a request by the function that it names.
    const holders = new Set(rootNode.descendantsOfType('type_instantiation_expression').map(({ type }) => type));
    for (const name of rootNode.descendantsOfType('field_identifier'))
      if (name.text.startsWith('Things')) for (let at = name.parent; at; at = at.parent) holders.add(at.type);
    const kinds = JSON.parse(readFileSync(resolve('tree-sitter-go/src/node-types.json'), 'utf8'))
      .filter(({ named, subtypes }) => named && !subtypes)
      .map(({ type }) => type);
    expect(kinds.filter((kind) => holders.has(kind) === INERT.has(kind))).toEqual([]);
  });
});
