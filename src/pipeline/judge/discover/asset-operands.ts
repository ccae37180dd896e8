import { posix } from 'node:path';
import { ensure, groupBy, unique, uniqueBy } from '../../../core/collections.js';
import { heldByText } from '../../../core/contents.js';
import type { Operands } from '../../../core/install.js';
import { fileOfManifest, type Manifest } from '../../../core/manifest.js';
import { counted } from '../../../core/phrases.js';
import { mostOf, type UnjudgedDraft } from '../../../core/unjudged.js';
import { type Asset, completed, objectsOf } from '../../../inputs/operands/assets.js';
import { isBinding, roleRefOf } from '../../../k8s/rbac.js';
import { programsOf } from '../../../simulate/go/programs.js';
import { isHook } from '../../../simulate/helm/hooks.js';
import type { Simulation } from '../../../simulate/simulation.js';
import { judge, type Judgement } from '../judgement.js';
import type { Carried } from './carried.js';
import type { Finds } from './finder.js';

const TO_JUDGE = 'give what the operator makes of them with --operands';
/** The same object, in whichever namespace it is put. */
const keyOf = ({ origin: { document, path } }: Manifest): string =>
  `${document.file} ${document.line} ${path.join('.')}`;

const operandsOf = (manifests: Manifest[]): Operands => ({ manifests, problems: [], parameters: [], assumptions: [] });

/** The operands whose refusal may only show what the code fills in, creates besides, or leaves out on this release. */
function doubtful(simulation: Simulation, mayGainScc: boolean): Manifest[] {
  const { refused, workloads, conflicts, operands, state, manifestOf } = simulation;
  const isSure = (type: string | undefined): boolean => type === 'permission' || type === 'escalation';
  const isAboutScc = (type: string | undefined): boolean => type === 'scc' || type === 'pod-security';
  return [
    ...conflicts.flatMap((alike) => alike.slice(1)),
    ...[...refused].flatMap(([manifest, { trace }]) => (isSure(trace.refusal?.type) ? [] : manifest)),
    ...workloads.flatMap(({ manifest, answer: { allowed, trace } }) =>
      allowed || isSure(trace.refusal?.type) || (isAboutScc(trace.refusal?.type) && !mayGainScc) ? [] : manifest,
    ),
    ...[...operands].filter(
      ({ object }) => isBinding(object) && !manifestOf(roleRefOf(object)) && !state.rbac.roleOf(object),
    ),
  ];
}

/** One entry for each folder, since operators keep dozens of files. */
function unjudgedOf(assets: readonly Asset[], reason: string): UnjudgedDraft[] {
  const holds = mostOf(assets.map(({ text }) => heldByText(text)));
  return holds ? [{ file: assets[0]!.name, holds, reason, help: TO_JUDGE }] : [];
}

/** Makes operands of what the install's programs carry, as far as a verdict on them holds whatever the code fills in. */
export function assetFinds({ expanded, distinctSimulations }: Judgement, all: readonly Carried[]): Finds | undefined {
  const { install, settings } = expanded;
  const programs = programsOf(distinctSimulations.at(-1)!).filter(
    ({ workload }) => !workload.isOperand && !isHook(workload.manifest.object),
  );
  const runners = ({ program }: Carried): typeof programs =>
    programs.filter(({ binary }) => posix.relative(program, posix.join(settings.source!.name, binary.folder)) === '');
  const carried = uniqueBy(
    all.filter((each) => runners(each).length > 0),
    ({ paths }) => paths.join(),
  );
  const writers = uniqueBy(carried.flatMap(runners), ({ user }) => user.username);
  const [writer] = writers;
  if (!writer || (writers.length > 1 && settings.operator === undefined)) return undefined;
  for (const each of carried) each.isUsed = true;

  const assets = uniqueBy(
    carried.flatMap((each) => each.assets),
    ({ path }) => path,
  );
  const { namespace: home } = writer.workload.ref;
  const fill = (namespace: string): { written: Manifest[]; manifests: Manifest[] } => {
    const own = home === expanded.namespace ? namespace : home;
    const written = assets.flatMap((asset) => objectsOf(asset, settings.params, own));
    return { written, manifests: completed(written, own) };
  };
  const { written, manifests } = fill(expanded.namespace);
  const [writtenIn, leftIn] = [
    groupBy(written, fileOfManifest),
    (kept: Manifest[]): Map<string, Manifest[]> => groupBy(kept, fileOfManifest),
  ];
  const lacking = (kept: Manifest[]): Asset[] => {
    const left = leftIn(kept);
    return assets.filter(({ name }) => (left.get(name)?.length ?? -1) < (writtenIn.get(name)?.length ?? 0));
  };
  const packages = unique(carried.flatMap((each) => each.packages));
  const mayGainScc =
    carried.some(({ knowsOpenShift }) => knowsOpenShift) ||
    lacking(manifests).some(
      ({ text }) => /securitycontextconstraints|system:openshift:scc/i.test(text) || /^kind: *\w*Binding/m.test(text),
    );

  const operator = settings.operator ?? writer.user.username;
  let kept = manifests;
  // Leaving out a role leaves its binding without one, and that a pod without its SCC.
  for (let round = 0, before = -1; round < 4 && kept.length !== before; round++) {
    before = kept.length;
    const operands = operandsOf(kept);
    const trial = judge(install, { ...settings, operator, operandsIn: () => operands });
    const dropped = new Set(
      [
        ...trial.expanded.faults.map(({ manifest }) => manifest),
        ...trial.distinctSimulations.flatMap((simulation) => doubtful(simulation, mayGainScc)),
      ].map(keyOf),
    );
    kept = kept.filter((manifest) => !dropped.has(keyOf(manifest)));
  }

  const keys = new Set(kept.map(keyOf));
  const known = new Map([[expanded.namespace, operandsOf(kept)]]);
  const open = new Set(lacking(kept));
  return {
    ...(kept.length > 0 && {
      settings: { operator },
      operandsIn: (namespace: string) =>
        ensure(known, namespace, () => operandsOf(fill(namespace).manifests.filter((each) => keys.has(keyOf(each))))),
    }),
    used: unique(
      carried
        .filter((each) => each.assets.some(({ name }) => leftIn(kept).has(name)))
        .map(({ folder }) => `the operands in ${folder}`),
    ),
    unjudged: [
      ...carried.flatMap((each) => {
        const own = each.assets.filter((asset) => open.has(asset) && heldByText(asset.text));
        const others = own.length > 1 ? `, as on ${counted(own.length - 1, 'more file')} in ${each.folder}` : '';
        return unjudgedOf(own, `the verdict on it depends on what the operator fills in${others}`);
      }),
      ...packages.map((file): UnjudgedDraft => ({
        file,
        holds: 'rights',
        reason: 'the operator renders it, with values from its code',
        help: TO_JUDGE,
      })),
    ],
  };
}
