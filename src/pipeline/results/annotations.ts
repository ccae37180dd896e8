import { unique, uniqueBy } from '../../core/collections.js';
import type { DraftFinding } from '../../core/finding.js';
import { type Manifest, type Place, placeOf } from '../../core/manifest.js';
import { clipped } from '../../core/phrases.js';
import { type FieldPath, startsWith, valueAt } from '../../k8s/field-path.js';
import { isRecord, nameOf, refOf, titleOf } from '../../k8s/object.js';
import { addOnKindOf, templatePathOf } from '../../k8s/workload.js';
import { ignoreAnnotation } from '../../rules/input/ignore-annotation/rule.js';
import { deploymentsOf } from '../../simulate/olm/deployments.js';
import type { Judgement } from '../judge/judgement.js';
import { RULE_NAMES, unknownRule } from '../options/rule-names.js';

const PREFIX = 'sccout.io/';
const IGNORE_ANNOTATION = `${PREFIX}ignore`;
const ANNOTATIONS = ['metadata', 'annotations'];

/** One line of the annotation, for one rule. */
type Line = { rule: string; reason: string } | { fault: string };
type Note = Line & { manifest: Manifest; place: Place };

function parseLine(line: string): Line[] {
  const [names = '', rest = ''] = line.split(/:(.*)/s, 2);
  const reason = rest.trim();
  return names
    .split(',')
    .map((name) => name.trim())
    .map((rule) => {
      if (!/^[\w/-]+$/.test(rule)) return { fault: 'each line must start with a rule and a colon' };
      if (!RULE_NAMES.includes(rule)) return { fault: unknownRule(rule) };
      return reason ? { rule, reason } : { fault: `${rule} is given no reason` };
    });
}

function parse(key: string, value: unknown): Line[] {
  if (key !== IGNORE_ANNOTATION) {
    return [{ fault: `unknown annotation "${clipped(key, 60)}"; did you mean ${IGNORE_ANNOTATION}?` }];
  }
  if (typeof value !== 'string' || !value.trim()) return [{ fault: 'it must be text that names a rule and a reason' }];
  return value.split('\n').flatMap((line) => (line.trim() ? parseLine(line) : []));
}

function notesOn(manifest: Manifest): Note[] {
  const template = templatePathOf(manifest.object) ?? addOnKindOf(manifest.object)?.template;
  const paths: FieldPath[] = template?.length ? [ANNOTATIONS, [...template, ...ANNOTATIONS]] : [ANNOTATIONS];
  return paths.flatMap((path) => {
    const annotations = valueAt(manifest.object, path);
    return Object.entries(isRecord(annotations) ? annotations : {})
      .filter(([key]) => key.startsWith(PREFIX))
      .flatMap(([key, value]) =>
        parse(key, value).map((line) => ({ ...line, manifest, place: placeOf(manifest, [...path, key]) })),
      );
  });
}

function contains({ origin }: Manifest, { document, path }: Place): boolean {
  const isSame = origin.document.file === document.file && origin.document.offset === document.offset;
  return isSame && startsWith(path, origin.path);
}

export interface Annotations {
  /** The reason, if an annotation suppresses the finding. */
  reasonFor(finding: DraftFinding): string | undefined;
  /** A finding for each annotation that cannot be understood. */
  faults: DraftFinding[];
}

export function annotationsOf({ expanded, distinctSimulations }: Judgement): Annotations {
  const csv = expanded.bundle?.csv;
  const notes = [
    // OLM lets the CSV's annotations replace a pod's own, so these are also read as written.
    ...(csv ? [csv, ...deploymentsOf(csv)] : []),
    ...unique(distinctSimulations.map((simulation) => simulation.expanded)).flatMap(({ manifests, operands }) => [
      ...manifests,
      ...operands,
    ]),
  ].flatMap(notesOn);

  const covers = (manifest: Manifest, { object, place }: DraftFinding): boolean => {
    if (manifest === csv) return true;
    const { kind, metadata } = manifest.object;
    const namespace = metadata.namespace || expanded.namespace;
    const isObject = object?.kind === kind && object.name === nameOf(manifest.object);
    return (isObject && (object.namespace ?? namespace) === namespace) || contains(manifest, place);
  };
  const valid = notes.filter((note) => 'reason' in note);
  const faulty = uniqueBy(
    notes.filter((note) => 'fault' in note),
    ({ fault, place, manifest }) =>
      JSON.stringify([fault, place.document.file, place.path, manifest.origin.document.offset]),
  );
  return {
    reasonFor: (finding) =>
      valid.find(({ rule, manifest }) => rule === finding.rule && covers(manifest, finding))?.reason,
    faults: faulty.map(({ fault, place, manifest }) => ({
      rule: ignoreAnnotation.id,
      severity: ignoreAnnotation.level,
      title: `an annotation of ${titleOf(refOf(manifest.object))} suppresses nothing`,
      label: fault,
      help: `write ${IGNORE_ANNOTATION}: "RULE: the reason", with a line for each reason`,
      subject: IGNORE_ANNOTATION,
      place,
      object: refOf(manifest.object),
      releases: [...expanded.settings.releases],
    })),
  };
}
