import type { Declaration } from '../packages.js';
import { LONGEST_STRING } from '../values.js';
import { concatenated, entriesOf, listOf, put } from './collections.js';
import type { Evaluator } from './evaluator.js';
import { asStruct, deepCopy, fieldOf, pointerTo, storeThrough, target, withField } from './fields.js';
import { equals, fromTruth } from './operators.js';
import { asList, mapOptions, optionsOf, scalar, stringOf, type Term, UNKNOWN, ZERO } from './terms.js';
import { WRITES } from './writers.js';

/** One call of a function or method of another module. */
interface Call {
  package?: string;
  name: string;
  receiver?: Term;
  values: Term[];
  at?: Declaration;
}

type Handler = (evaluator: Evaluator, call: Call) => Term | undefined;

const POINTER_PACKAGE = /\/(ptr|pointer|lo|swag|aws|proto|to)$/;
const FILLS =
  /^(Unmarshal|Decode|Merge(?!From)|Convert|FromUnstructured|Into|S?[sS]can|Process|Parse|Load|Set$)|Var\w?$/;
/** Apart from what `FILLS` names, these leave alone what a pod's admission depends on. */
const HARMLESS_PACKAGE = /^[^.]+$|^(sigs\.)?k8s\.io\/|log|errors|\/go-cmp\/|\/go-spew\/|hash/;

export function foreignMember(path: string, name: string): Term {
  const constant = path === 'k8s.io/api/core/v1' && /^(?:SeccompProfileType|Protocol)(\w+)$/.exec(name)?.[1];
  return constant ? scalar(constant) : { is: 'unknown', package: path, name };
}

/** Code that is not read may have put anything there. */
export function forget(evaluator: Evaluator, term: Term): void {
  storeThrough(evaluator, term, (old) => {
    if (old.is === 'pointer') evaluator.memory.set(old.cell, { is: 'unknown', type: target(evaluator, old).type });
    return old.is === 'pointer' ? old : { is: 'unknown', type: old.type };
  });
  for (const { cell } of asList(term).items) evaluator.memory.set(cell, UNKNOWN);
}

function isObject(evaluator: Evaluator, term: Term): boolean {
  return (
    optionsOf(target(evaluator, term)).some((held) => held.is === 'struct' && held.fields.has('name')) ||
    evaluator.holdsPod(term)
  );
}

function isBlank(evaluator: Evaluator, term: Term): boolean {
  const held = target(evaluator, term);
  return held.is === 'zero' || (held.is === 'struct' && !held.isOpen && held.fields.size === 0);
}

function formatted([format, ...values]: Term[]): Term {
  const [start, ...rest] = stringOf(format)?.split(/%[svd]/) ?? [];
  const parts = values.map((value) => (value.is === 'scalar' ? stringOf(value) : undefined));
  if (start === undefined || rest.length !== parts.length || parts.includes(undefined)) return UNKNOWN;
  const text = start + rest.map((after, index) => `${parts[index]}${after}`).join('');
  return text.length > LONGEST_STRING ? UNKNOWN : scalar(text);
}

const helpers: Handler = (evaluator, { package: path, name, values }) => {
  if (path === undefined) return undefined;
  const first = values[0] ?? UNKNOWN;
  const second = values[1] ?? UNKNOWN;
  if (POINTER_PACKAGE.test(path)) {
    if (/^(To|ToPtr|Of|Ptr|Bool|String|Int(32|64)?)(Ptr)?$/.test(name)) return pointerTo(evaluator, first);
    if (/Deref(Or)?$/.test(name))
      return mapOptions(first, (option) =>
        option.is === 'zero' ? { ...second, from: option.from } : target(evaluator, option),
      );
  }
  // The conversions to Kubernetes' own kinds of string, such as `corev1.Capability("NET_ADMIN")`.
  if (path.startsWith('k8s.io/api/') && values.length === 1 && first.is === 'scalar') return first;
  if (path === 'fmt' && name === 'Sprintf') return formatted(values);
  if (name === 'DeepEqual') {
    const [a, b] = [target(evaluator, first), target(evaluator, second)];
    if (a.is === 'scalar' && b.is === 'scalar') return fromTruth(equals(a, b));
    const areAlike = (first.is === 'pointer') === (second.is === 'pointer');
    return areAlike && isBlank(evaluator, a) && isBlank(evaluator, b) ? scalar(true, a.from ?? b.from) : UNKNOWN;
  }
  if (/(^|\/)slices$/.test(path) && /^(Concat|Clone)$/.test(name))
    return values.reduce((all, list) => concatenated(evaluator, all, list), ZERO);
  if (/(^|\/)maps$/.test(path) && name === 'Copy') {
    for (const { key, value } of entriesOf(evaluator, second)) put(evaluator, first, key, value);
    return UNKNOWN;
  }
  return path.endsWith('/mergo') && name.startsWith('Merge') && isBlank(evaluator, second) ? UNKNOWN : undefined;
};

const objectMethods: Handler = (evaluator, { name, receiver, values }) => {
  const first = values[0] ?? UNKNOWN;
  if (name === 'ToUnstructured') return deepCopy(evaluator, first);
  if (!receiver) return undefined;
  if (/^DeepCopy(Object)?$/.test(name)) return deepCopy(evaluator, receiver);
  if (name === 'DeepCopyInto') {
    storeThrough(evaluator, first, () => deepCopy(evaluator, target(evaluator, receiver)));
    return UNKNOWN;
  }
  if (name === 'IsZero' && receiver.is === 'zero') return scalar(true);
  const [, access, field] = /^(Get|Set)(Name|Namespace|Labels|Annotations|DeletionTimestamp)$/.exec(name) ?? [];
  if (!field) return undefined;
  if (access === 'Get') return fieldOf(evaluator, receiver, field);
  storeThrough(evaluator, receiver, (old) => withField(evaluator, old, field, first));
  return UNKNOWN;
};

const LISTS = /^With(\w*Containers|Volumes|Ports|Add|Drop|Sysctls|SupplementalGroups)$/;

/** The builders of what server-side apply sends, as in `Deployment(name, namespace).WithSpec(…)`. */
const applyConfigurations: Handler = (evaluator, { package: path, name, receiver, values, at }) => {
  if (path?.startsWith('k8s.io/client-go/applyconfigurations/') && at && !name.startsWith('Extract'))
    return pointerTo(evaluator, { is: 'struct', fields: new Map(), type: at, literal: at });
  const built = receiver && evaluator.types.nameOf(target(evaluator, receiver).type);
  if (!receiver || !built?.package.includes('/applyconfigurations/') || !name.startsWith('With')) return undefined;
  const field = name.slice('With'.length);
  const value = LISTS.test(name)
    ? concatenated(evaluator, fieldOf(evaluator, receiver, field), listOf(evaluator, values))
    : (values[0] ?? UNKNOWN);
  const origin = at && { unit: at.unit, node: at.node.children[1] ?? at.node };
  storeThrough(evaluator, receiver, (old) => withField(evaluator, old, field, value, origin));
  return receiver;
};

/** A read leaves a custom resource as its sample. What was put in any other object is still there if it is not found. */
const reads: Handler = (evaluator, { name, receiver, values }) => {
  if (!receiver || !/^(Get|List|Into)$/.test(name)) return undefined;
  for (const value of name === 'Into' ? values : values.slice(name === 'Get' ? 2 : 1))
    storeThrough(evaluator, value, (old) => {
      if (old.is === 'pointer') return old;
      return evaluator.resourceOf(old.type) ?? { ...asStruct(old), isOpen: true };
    });
  return UNKNOWN;
};

export function callForeign(evaluator: Evaluator, call: Call): Term[] {
  for (const handle of [helpers, objectMethods, applyConfigurations, reads]) {
    const result = handle(evaluator, call);
    if (result) return [result];
  }
  const { package: path, name, receiver, values, at } = call;
  for (const value of values) if (value.is === 'func') evaluator.calls.callValue(evaluator, value, []);
  // An object that is to be absent, or is only tried out, makes no pod.
  const isWanted = (value: Term): boolean =>
    optionsOf(value).every((each) => each.is !== 'unknown' || !/Absent|DryRun/.test(each.name ?? ''));
  if (at && WRITES.test(name) && values.every(isWanted))
    for (const value of values) evaluator.noteWrite(value, name, at);
  else if (FILLS.test(name)) for (const value of values.slice(0, 2)) forget(evaluator, value);
  // Reflection fills in settings, and only looks at objects.
  else if (name === 'ValueOf')
    for (const value of values.filter((each) => !isObject(evaluator, each))) forget(evaluator, value);
  else if (!receiver && !HARMLESS_PACKAGE.test(path ?? '.'))
    for (const value of values) if (evaluator.holdsPod(value)) forget(evaluator, value);
  return [UNKNOWN];
}
