import { ensure, unique, uniqueBy } from '../../../core/collections.js';
import { type BuiltPod, type BuiltPods, isWithin, type PodBuilder, type ResourceField } from '../../../core/go-pods.js';
import type { GoPosition } from '../../../core/go.js';
import type { KubeObject } from '../../../k8s/object.js';
import { WORKLOAD_KINDS } from '../../../k8s/workload.js';
import { isVersioned } from '../api-types.js';
import type { Declaration, Package, Packages, Unit } from '../packages.js';
import { positionOf, type Syntax } from '../syntax.js';
import { callFunction } from './calls.js';
import { Evaluator, type Observer, TooLong } from './evaluator.js';
import { fieldOf, target } from './fields.js';
import { isUidInherited, PodReader, type Setting } from './pod.js';
import { BinaryFacts } from './program.js';
import { type Activation, type Func, optionsOf, stringOf, type Term, type Type } from './terms.js';
import { unseenSettings } from './unseen.js';
import type { PodWriters } from './writers.js';

const MOST_STEPS_OF_ENTRY = 3_000_000;
const MOST_STEPS = 12_000_000;
const MENTIONS_POD = /\b(PodSpec|PodTemplateSpec|Template\.Spec|SecurityContext)\b/;
const POD_SPEC = /\.PodSpec\{(?!\})/g;
/** The names of fields by which a user replaces a default, the likeliest first. */
const ID_OVERRIDES = [/securitycontext|runas|fsgroup|[ug]id$/i, /override|podtemplate/i];
const OVERRIDES = [/securitycontext|privileged|host(net|p|ipc)|sysctl/i, /override|podtemplate/i];

const at = ({ unit, node }: Declaration): GoPosition => positionOf(unit, node);

function overrideOf({ origin, from, path }: Setting): string | undefined {
  if (from) return from;
  const tested = origin.guard ? [origin.guard] : [];
  for (let call: Activation | undefined = origin.call; call; call = call.caller) tested.push(...call.tested);
  // A container's setting is not what replaces the pod's.
  const fitting = tested.filter((field) => path[1] !== 'securityContext' || !/containersecurity/i.test(field));
  const isId = /^(runAsUser|fsGroup)$/.test(String(path.at(-1)));
  if (origin.guard && !isId) return origin.guard;
  return (isId ? ID_OVERRIDES : OVERRIDES)
    .map((pattern) => fitting.find((field) => pattern.test(field.split('.').slice(2).join('.'))))
    .find(Boolean);
}

/** One run of a binary's entry points on a set of samples. */
class Build implements Observer {
  readonly result: Pick<BuiltPods, 'pods' | 'unresolved'> = { pods: [], unresolved: [] };
  /** The functions of the entry points whose pods were all seen to be written. */
  readonly followed: Declaration[] = [];
  readonly called = new Set<Syntax>();
  /** Each literal of a pod's spec that was evaluated, and whether a write was seen to hold it. */
  readonly specs = new Map<Syntax, Declaration & { isWritten?: boolean }>();
  readonly #set = new Set<Syntax>();
  /** The settings that were written onto an object of the cluster, whose other fields are not known. */
  readonly #patched = new Set<Syntax>();
  readonly #judged = new Set<Syntax>();
  readonly #facts: BinaryFacts;
  readonly #samples: readonly KubeObject[];
  readonly #sampled = new Set<string>();
  #evaluator!: Evaluator;
  #taken = new Map<Syntax, Func>();

  #stepsLeft = MOST_STEPS;

  constructor(facts: BinaryFacts, samples: readonly KubeObject[]) {
    this.#facts = facts;
    this.#samples = samples;
  }

  sampleOf(type: Type): KubeObject | undefined {
    const { package: path = '', name } = this.#facts.types.nameOf(type) ?? {};
    const sample = this.#samples.find(
      ({ kind, apiVersion }) =>
        kind === name && (!isVersioned(path) || apiVersion.endsWith(path.slice(path.lastIndexOf('/')))),
    );
    if (sample) this.#sampled.add(sample.kind);
    return sample;
  }

  taken(callee: Func): void {
    if (!this.#taken.has(callee.node)) this.#taken.set(callee.node, callee);
  }

  built(spec: Declaration): void {
    ensure(this.specs, spec.node, () => ({ ...spec }));
  }

  set(field: Syntax): void {
    this.#set.add(field);
  }

  /** The settings whose effect on the pods is known, even if it is none. */
  seen(): Set<Syntax> {
    return new Set([...this.#judged, ...[...this.#set].filter((node) => !this.#patched.has(node))]);
  }

  #notePatch(spec: Term): void {
    const reader = new PodReader(this.#evaluator, 'possible');
    reader.read(spec);
    for (const { origin } of reader.settings) this.#patched.add(origin.node);
  }

  written(object: Term, method: string, call: Declaration, depth = 0): void {
    const evaluator = this.#evaluator;
    for (const held of optionsOf(object).flatMap((option) => optionsOf(target(evaluator, option)))) {
      const { package: path = '', name = '' } = evaluator.types.nameOf(held.type) ?? {};
      if (name === 'Unstructured' && depth === 0) this.written(fieldOf(evaluator, held, 'Object'), method, call, 1);
      const workload =
        /^(k8s\.io|github\.com\/openshift)\//.test(path) && WORKLOAD_KINDS.find(({ kind }) => kind === name);
      if (!workload) continue;
      const spec = [...workload.template, 'spec'].reduce<Term>(
        (part, key) => fieldOf(evaluator, part, String(key)),
        held,
      );
      // A patch of an object that was never read is an apply.
      const isRead = held.is !== 'struct' || held.isOpen || !held.fields.has('spec');
      const isCreated = !method.startsWith('Update') && !(method.startsWith('Patch') && isRead);
      for (const each of optionsOf(target(evaluator, spec)))
        if (isCreated || (each.is === 'struct' && each.literal)) this.#add(name, each, isCreated, call);
        else this.#notePatch(each);
    }
  }

  #fieldNamed(field: string | undefined): ResourceField | undefined {
    const [kind = '', ...path] = field?.split('.') ?? [];
    return path[0] === 'spec' ? { kind, path: path.join('.'), hasSample: this.#sampled.has(kind) } : undefined;
  }

  #add(kind: string, spec: Term, isCreated: boolean, call: Declaration): void {
    const evaluator = this.#evaluator;
    const literal = spec.is === 'struct' ? spec.literal : undefined;
    if (literal) this.specs.set(literal.node, { ...literal, isWritten: true });
    const [least, most] = [new PodReader(evaluator, 'sure'), new PodReader(evaluator, 'possible')];
    const [sure, possible] = [least.read(spec), most.read(spec)];
    for (const { origin } of most.settings) this.#judged.add(origin.node);
    if (!isUidInherited(sure, least, most)) delete sure.securityContext?.runAsUser;
    const account = stringOf(target(evaluator, fieldOf(evaluator, spec, 'ServiceAccountName')));
    const pod: BuiltPod = {
      kind,
      at: at(literal ?? call),
      isCreated,
      sure,
      possible,
      account: account === '' ? 'default' : account,
      unknown: unique(most.unknown.map((path) => String(path.findLast((step) => typeof step === 'string')))),
      settings: least.settings.map((setting) => ({
        path: setting.path,
        at: at(setting.origin),
        override: this.#fieldNamed(overrideOf(setting)),
      })),
      possibleIds: most.settings.flatMap(({ path, origin }) =>
        /^(runAsUser|fsGroup)$/.test(String(path.at(-1))) ? at(origin) : [],
      ),
    };
    this.result.pods.push(pod);
  }

  /** Runs a function that a framework calls, and then the callbacks that it handed on. True if they wrote a pod. */
  enter(entry: Declaration): boolean {
    if (this.called.has(entry.node)) return false;
    const evaluator = (this.#evaluator = new Evaluator(
      this.#facts,
      this,
      Math.min(this.#stepsLeft, MOST_STEPS_OF_ENTRY),
    ));
    this.#taken = new Map([[entry.node, { is: 'func', unit: entry.unit, node: entry.node }]]);

    const [specs, pods] = [this.specs.size, this.result.pods.length];
    try {
      for (const [node, callee] of this.#taken)
        if (!evaluator.called.has(node) && !this.called.has(node)) callFunction(evaluator, callee, []);
      // An operator may write its defaults back, and build nothing until it is called again.
      if (this.result.pods.length === pods && evaluator.updated.size > 0) {
        evaluator.isSecondPass = true;
        callFunction(evaluator, this.#taken.get(entry.node)!, []);
      }
      const isComplete = [...this.specs.values()].slice(specs).every(({ isWritten }) => isWritten);
      if (isComplete && this.result.pods.length > pods)
        for (const each of evaluator.called.values()) this.followed.push(each);
    } catch (error) {
      if (!(error instanceof TooLong || error instanceof RangeError)) throw error;
      this.result.unresolved.push({ at: at(entry), reason: 'this takes too long to follow, and may write more pods' });
    }
    this.#stepsLeft -= evaluator.memory.steps;
    for (const node of evaluator.called.keys()) this.called.add(node);
    return this.result.pods.length > pods;
  }
}

function resultOf(build: Build, units: readonly Unit[], isLive: (node: Syntax) => boolean): BuiltPods {
  const specs = new Map([...build.specs.values()].map((spec) => [`${spec.unit.name}:${spec.node.start}`, spec]));
  const unwritten = units.flatMap((unit) =>
    [...unit.text.matchAll(POD_SPEC)].flatMap(({ index, 0: text }) => {
      const start = index + text.length - 1;
      const spec = specs.get(`${unit.name}:${start}`);
      const reason = spec ? 'where this pod is written is not known' : 'no sample resource is seen to lead to this pod';
      return spec?.isWritten ? [] : { at: positionOf(unit, { ...unit.root, start }), reason };
    }),
  );
  const unresolved = [...build.result.unresolved, ...unwritten];
  const unseen = unseenSettings(units, build.seen(), isLive);
  const followed = build.followed
    .map(({ unit, node }) => ({
      file: unit.name,
      first: at({ unit, node }).line,
      last: positionOf(unit, { ...node, start: node.end }).line,
    }))
    .filter((lines) => !unresolved.some((each) => isWithin(each.at, lines)));
  return { pods: uniqueBy(build.result.pods, (pod) => JSON.stringify(pod)), unresolved, unseen, followed };
}

/** `isLive` tells the functions that the binary may call from those that it only links. */
export function podBuilderOf(
  packages: Packages,
  linked: readonly Package[],
  isLive: (node: Syntax) => boolean,
  writers: PodWriters,
): PodBuilder {
  const units = linked.flatMap((pack) => pack.units);
  if (!units.some(({ text }) => MENTIONS_POD.test(text))) {
    const unseen = unseenSettings(units, new Set(), isLive);
    return () => ({ pods: [], unresolved: [], unseen, followed: [] });
  }
  const facts = new BinaryFacts(packages, linked);
  const entries = [...facts.handlers(), linked.at(-1)?.functions.get('main') ?? []]
    .flat()
    .filter(({ node }) => isLive(node));
  const podsOf = (samples: readonly KubeObject[]): BuiltPods => {
    const build = new Build(facts, samples);
    const first = writers.among(entries);
    let missesWrite = false;
    for (const entry of first) {
      const wrotePod = build.enter(entry);
      missesWrite ||= writers.writes(entry) && !wrotePod;
    }
    const built = resultOf(build, units, isLive);
    // The other entry points are run only if a write, a pod or a setting in the source is still to be accounted for.
    const isWhole = !missesWrite && built.unresolved.length + built.unseen.length === 0;
    if (isWhole || first.length === entries.length) return built;
    for (const entry of entries) build.enter(entry);
    return resultOf(build, units, isLive);
  };
  const known = new Map<string, BuiltPods>();
  const builtOn = (samples: readonly KubeObject[]): BuiltPods =>
    ensure(known, JSON.stringify(samples), () => podsOf(samples));
  return (samples) => {
    const built = builtOn(uniqueBy(samples, ({ apiVersion, kind }) => `${apiVersion} ${kind}`));
    // A sample that is still the scaffold's leads nowhere.
    return built.pods.length === 0 ? builtOn([]) : built;
  };
}
