import { describe, expect, it } from 'vitest';
import { folderWith, sccout } from './support/files.js';
import { goFile, install, operator, sourceReport } from './support/go.js';

const IMPORTS = `import (
	typed "k8s.io/client-go/kubernetes/typed/core/v1"
	. "k8s.io/api/batch/v1"
)`;

/** The resources on which an account without rights is found to need some. */
function needed(body: string, more = '') {
  const files = operator(body, { more });
  files['cmd/reconcile.go'] = files['cmd/reconcile.go'].replace('package main', `package main\n${IMPORTS}`);
  const { findings } = sourceReport(files, install(['get nodes']));
  return findings.map(({ subject }) => subject).sort();
}

const REMOVE = 'func (r *Reconciler) remove(o client.Object) { r.Delete(ctx, o) }';
const SECRET = '&corev1.Secret{}';

describe('a request is found', () => {
  it.each([
    [
      'an embedded getter',
      'api{}.Secrets("").Delete(ctx, "")',
      'type api struct { typed.PodsGetter; typed.SecretsGetter }',
    ],
    [
      'two embeddings',
      'outer{}.Delete(ctx, "")',
      'type outer struct { *api }\ntype api struct { typed.SecretInterface }',
    ],
    ['an embedded interface', `var c api; c.Delete(ctx, ${SECRET})`, 'type api interface { client.Client; More() }'],
    [
      'an interface that is met in part by promotion',
      'var w worker; w.Work(r)',
      `type named interface { Name() }
      type worker interface { named; Work(*Reconciler) }
      type base struct{}
      func (base) Name() {}
      type one struct { base }
      func (one) Work(r *Reconciler) { r.Delete(ctx, ${SECRET}) }`,
    ],
    ['a method value', `remove := r.Delete; remove(ctx, ${SECRET})`, ''],
    ["a clientset's method value", 'remove := r.typed.CoreV1().Secrets("").Delete; remove(ctx, "")', ''],
    ['a method expression', `(*Reconciler).remove(r, ${SECRET})`, REMOVE],
    ['a table', `steps := []func(client.Object){r.remove}; i := 0; steps[i](${SECRET})`, REMOVE],
    [
      'a loop over a function',
      'for o := range all { r.remove(o) }',
      `${REMOVE}\nfunc all(yield func(client.Object) bool) { yield(${SECRET}) }`,
    ],
    ['a channel', `ch := make(chan client.Object); ch <- ${SECRET}; for o := range ch { r.remove(o) }`, REMOVE],
    [
      'a wrapper inside itself',
      `o := ${SECRET}; with(nil, func(client.Object) { with(o, r.remove) })`,
      `${REMOVE}\nfunc with(o client.Object, do func(client.Object)) { do(o) }`,
    ],
    [
      'a closure that was run often before',
      `${'r.retry(nil);'.repeat(50)} r.retry(${SECRET})`,
      'func (r *Reconciler) retry(o client.Object) { again(func() { r.Delete(ctx, o) }) }\nfunc again(do func()) { do() }',
    ],
  ])('through %s', (_, body, more) => {
    expect(needed(body, more)).toEqual(['secrets']);
  });

  it('for a type that an import with a dot brings', () => {
    expect(needed('r.Delete(ctx, &Job{})')).toEqual(['jobs']);
  });
});

describe('a guard on the type', () => {
  const MORE = `${REMOVE}
  func either() client.Object { if x { return ${SECRET} }; return &corev1.Pod{} }
  func isPod(o client.Object) bool { _, ok := o.(*corev1.Pod); return ok }
  func isKept(o client.Object) bool { switch o.(type) { case *corev1.Service, *corev1.Pod: return true }; return false }`;

  it.each([
    'if !isPod(o) { r.remove(o) }',
    'if x && !isKept(o) { r.remove(o) }',
    'if isKept(o) { return ctrl.Result{}, nil }; r.remove(o)',
    'if _, ok := o.(*corev1.Secret); ok { r.remove(o) }',
    'switch o.(type) { case *corev1.Pod: default: r.remove(o) }',
    `for _, o := range []client.Object{${SECRET}, &corev1.Pod{}} { kept := isKept(o); if kept { continue }; r.remove(o) }`,
    `rows := []struct{ o client.Object; do func(client.Object) }{{${SECRET}, r.remove}, {&corev1.Pod{}, func(client.Object) {}}}
    for _, row := range rows { row.do(row.o) }`,
  ])('lets only its own through: %s', (body) => {
    expect(needed(`o := either(); ${body}`, MORE)).toEqual(['secrets']);
  });

  it.each([
    'if x { if isPod(o) { return ctrl.Result{}, nil } }; r.remove(o)',
    'if isPod(o) && x { return ctrl.Result{}, nil }; r.remove(o)',
    'done := isPod(nil); done = false; for { if done { r.remove(o) }; done = true }',
  ])('turns nothing away where it may not hold: %s', (body) => {
    expect(needed(`o := either(); ${body}`, MORE)).toEqual(['pods', 'secrets']);
  });
});

const times = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join('\n');

describe('past a limit, the analysis says what it left', () => {
  const nested = (code: string) => `${'if x { '.repeat(100)}${code}${' }'.repeat(100)}`;
  it.each([
    ['60 calls', `func main() { f0() }\n${times(100, (i) => `func f${i}() { f${i + 1}() }`)}`],
    ['400 levels', `func main() { f0() }\n${times(50, (i) => `func f${i}() { ${nested(`f${i + 1}()`)} }`)}`],
    ['400 levels', `func main() { use(v0) }\n${times(5000, (i) => `var v${i} = id(v${i + 1})`)}`],
    ['million steps', `func main() { var x int; ${'flag.IntVar(&'.repeat(40)}x${').a'.repeat(40)}.b() }`],
  ])('%s', { timeout: 120_000 }, (limit, code) => {
    const cwd = folderWith({
      'go.mod': 'module example.com/shop\n',
      'main.go': goFile(code),
      'app.yaml': install([], 'shop'),
    });
    const { stdout } = sccout(['check', 'app.yaml', '--source', '.', '--format', 'json'], { cwd });
    expect(JSON.parse(stdout).unresolved).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining(limit) }),
    );
  });
});
