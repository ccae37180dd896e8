import type { Refused } from '../../../admission/request.js';
import { incompleteUserStrategy } from '../../../admission/scc/constraints.js';
import { unique } from '../../../core/collections.js';
import { setField } from '../../../core/edit.js';
import type { RuleResult } from '../../../core/finding.js';
import { type Manifest, placeOf } from '../../../core/manifest.js';
import { listed } from '../../../core/phrases.js';
import { formatPath } from '../../../k8s/field-path.js';
import { nameOf, refOf } from '../../../k8s/object.js';
import { type Scc, SCC_API_VERSION, SCC_KIND } from '../../../k8s/scc.js';
import { foreignOrigin } from '../../../simulate/cluster/origins.js';
import { isSccOfAnyVersion } from '../../../simulate/expand.js';
import type { Simulation } from '../../../simulate/simulation.js';
import type { Fixer } from '../../fixing/fix-candidate.js';
import { pattern } from '../../logs/context.js';
import { type LogMessage, WEIGHTS } from '../../logs/log-message.js';
import type { Rule } from '../../rule.js';

function refusedByServer(manifest: Manifest, { message: serverMessage, trace: { refusal } }: Refused): RuleResult {
  const title = `the SCC ${nameOf(manifest.object)} is refused`;
  const [first, ...others] = refusal?.type === 'invalid' ? refusal.errors : [];
  if (!first) {
    const label = `OpenShift 4 serves no SCCs in ${manifest.object.apiVersion}`;
    return {
      title,
      label,
      help: `write apiVersion: ${SCC_API_VERSION}`,
      subject: 'apiVersion',
      serverMessage,
      place: placeOf(manifest, ['apiVersion']),
    };
  }
  const subject = formatPath(first.path);
  return {
    title,
    label: `${subject}: ${first.detail.replace('.  ', '. ')}`,
    help: `correct ${subject}; until then the SCC does not exist, and no pod can use it`,
    subject,
    serverMessage,
    place: placeOf(manifest, first.path),
    related: others.map(({ path, detail }) => ({
      place: placeOf(manifest, path),
      message: `${formatPath(path)}: ${detail}`,
    })),
  };
}

function inBundle(manifest: Manifest): RuleResult {
  return {
    title: `OLM cannot install the SCC ${nameOf(manifest.object)}`,
    label: 'a bundle may not hold this kind',
    help: 'remove it from the bundle; grant a default SCC in the CSV, have the operator create this one when it starts, or have an admin apply it and give it with --with',
    subject: 'kind',
    place: placeOf(manifest, ['kind']),
  };
}

function incomplete({ release, workloads }: Simulation, manifest: Manifest, noun = 'the SCC'): RuleResult | undefined {
  const fault = incompleteUserStrategy(manifest.object as Scc);
  if (!fault) return undefined;
  const blocked = workloads.find(({ answer }) => answer.trace.scc?.blocker?.type === 'incomplete')?.answer;
  const effect = release.has.incompleteSccBlocksPods
    ? 'blocks every pod in the cluster, even those that may not use it'
    : 'admits no pod';
  const subject = formatPath(fault.path);
  return {
    title: `${noun} ${nameOf(manifest.object)} ${effect}`,
    label: fault.detail,
    help: `set ${subject}; or, to take each namespace's own range, use the type MustRunAsRange with no bounds`,
    subject,
    serverMessage: blocked?.allowed === false ? blocked.message : undefined,
    place: placeOf(manifest, ['runAsUser', 'type']),
  };
}

/** Those of these SCCs that are incomplete, and the cluster's rather than the input's. */
function* incompleteInCluster(simulation: Simulation, sccs: readonly Scc[]): Generator<RuleResult> {
  for (const object of sccs.map(refOf)) {
    const manifest = foreignOrigin(simulation, object);
    const seen = manifest && incomplete(simulation, manifest, "the cluster's SCC");
    if (seen) yield { ...seen, help: `the cluster's admin must ${seen.help}`, object };
  }
}

const forInvalidScc: Fixer = ({ simulation, finding }) =>
  simulation.manifests
    .filter(
      ({ object }) =>
        finding.subject === 'apiVersion' && object.kind === SCC_KIND && object.metadata.name === finding.object?.name,
    )
    // An SCC that starts to exist lets its users do more.
    .map((manifest) => ({
      summary: `write apiVersion: ${SCC_API_VERSION}`,
      edits: [setField(manifest, ['apiVersion'], SCC_API_VERSION)],
      widensAccess: true,
    }));

const INVALID = pattern(String.raw`^(?:\.security\.openshift\.io)?"([\w.-]+?)" is invalid:?`);
const INVALID_FIELD = /^(?:|.{0,300}?[[,*])([a-zA-Z][\w.[\]]*):(?:Invalid|Unsupported|Required|Forbidden)/;
/** What `oc` and Helm say when they check an object against the schema themselves. */
const SCHEMA_FAULT = pattern(
  String.raw`^(?:.{0,200}?ValidationError\(${SCC_KIND})??(?:\.([\w.]+))?(?:\[\d+\])?\):(?:(?:missing required|unknown) field "(\w+?)" in(?: io\.openshift\.security\.v1\.${SCC_KIND})?|invalid type|unknown object)`,
);

const REQUIRED_BEFORE = pattern(String.raw`missing required field "(\w+?)" in io\.openshift\.security\.v1\.$`);

const refusedScc: LogMessage = {
  phrases: [SCC_KIND],
  read(context) {
    const fields: string[] = [];
    const [name] = context.take(INVALID, 300);
    if (name) {
      for (let field; ([field] = context.take(INVALID_FIELD, 400)), field;) fields.push(field);
    } else if (context.before(16) === 'ValidationError(') {
      for (let path; (path = context.take(SCHEMA_FAULT, 400)).length > 0;) fields.push(path.filter(Boolean).join('.'));
    } else fields.push(...(REQUIRED_BEFORE.exec(context.before(120))?.slice(1) ?? []));
    if (!name && fields.length === 0) return undefined;
    const named = listed(unique(fields), 8) || 'one of its fields';
    return {
      message: `${name ? `the SCC ${name}` : 'an SCC'} is refused for ${named}`,
      help: 'set or correct what is named; "sccout check" on the SCC shows each fault at its line',
      subject: name ?? SCC_KIND,
      about: name,
      weight: WEIGHTS.refusal,
    };
  },
};

const incompleteScc: LogMessage = {
  phrases: ['error creating provider for SCC'],
  read(context) {
    const [name, type, needed] = context.take(
      pattern(
        String.raw`^([\w.-]+?) in namespace [\w-]+:(?:(MustRunAs(?:Range)?) requires a (UID(?:RangeM(?:in|ax))?))?`,
      ),
    );
    if (!name) return undefined;
    const field = `runAsUser.${needed?.replace('UID', 'uid') ?? 'type'}`;
    return {
      message: `the SCC ${name} is incomplete${type ? `: ${type} needs ${field}` : ''}; that blocks every pod in the cluster`,
      help: `set ${field} in the SCC ${name}, or delete it`,
      subject: name,
      weight: WEIGHTS.refusal,
    };
  },
};

export const sccInvalid: Rule<'scc/invalid'> = {
  id: 'scc/invalid',
  level: 'error',
  summary: 'The server would refuse an SCC, a bundle holds one, or one is incomplete and blocks every pod.',
  hidesLaterFaults: true,
  isVerdict: true,
  *check(simulation) {
    const blocking = simulation.workloads.flatMap(({ answer }) => {
      const blocker = answer.trace.scc?.blocker;
      return blocker?.type === 'incomplete'
        ? blocker.sccs.flatMap(({ name }) => simulation.state.sccs.get(name) ?? [])
        : [];
    });
    yield* incompleteInCluster(simulation, unique(blocking));
    for (const manifest of simulation.manifests.filter(({ object }) => isSccOfAnyVersion(object))) {
      const write = simulation.refused.get(manifest);
      const refusal = ['invalid', 'unknown-kind'].includes(write?.trace.refusal?.type ?? '') && write;
      const ruleResult =
        simulation.expanded.bundle && !simulation.operands.has(manifest)
          ? inBundle(manifest)
          : refusal
            ? refusedByServer(manifest, refusal)
            : incomplete(simulation, manifest);
      if (ruleResult) yield { ...ruleResult, object: refOf(manifest.object) };
    }
  },
  checkCluster: (simulation) => incompleteInCluster(simulation, simulation.release.defaults.sccs),
  fix: { stage: 'install', candidates: forInvalidScc },
  logs: [refusedScc, incompleteScc],
};
