import { uniqueBy } from '../core/collections.js';
import type { RuleSummary } from '../core/explanation.js';
import type { Finding, Position, Related, Report, SuppressedFinding } from '../core/report.js';
import { refKey } from '../k8s/object.js';
import { renderJson } from './json.js';
import { printable } from './terminal.js';
import { formatPosition } from './text-finding.js';
import { unjudgedSentence, withoutFinding } from './unjudged.js';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
/** GitHub refuses a whole log for one result with too many locations. */
const MOST_RELATED = 100;

/** Readers take `[text](target)` for a link and `{0}` for a placeholder. */
function plain(text: string): string {
  const braced = printable(text).replace(/[{}]/g, '$&$&');
  return braced.includes('](') ? braced.replace(/[\\[\]]/g, String.raw`\$&`) : braced;
}

/** A relative path stays relative. */
export function uriOf(file: string): string {
  const [, drive = '', path = ''] = /^([a-z]:(?=\/))?(.*)$/is.exec(file.replace(/\p{Cs}/gu, '\ufffd'))!;
  const encoded = path.split('/').map(encodeURIComponent).join('/');
  return path.startsWith('/') ? `file://${drive && `/${drive}`}${encoded}` : encoded;
}

/** A finding whose line is unknown is about the whole file: no line is made up. */
function physicalLocationOf({ file, line, column, excerpt }: Position): object {
  const endColumn = column && column + Math.max(1, excerpt?.markLength ?? 1);
  return {
    artifactLocation: { uri: uriOf(file) },
    region: line ? { startLine: line, startColumn: column, endLine: line, endColumn } : undefined,
  };
}

function descriptorOf({ name: id, level, summary }: RuleSummary): object {
  const text = plain(summary);
  return {
    id,
    shortDescription: { text },
    fullDescription: { text },
    help: { text: `${text}\n\nRun "sccout explain ${id}" for the cause, the remedy and examples.` },
    defaultConfiguration: { level },
    properties: { tags: ['openshift', id.split('/')[0]] },
  };
}

function resultOf(finding: Finding, ruleIndex: number): object {
  const { rule, severity, message, help, valuesKey, fingerprint, object } = finding;
  const related = finding.related.slice(0, MOST_RELATED);
  const lines = [
    plain(message),
    `Help: ${plain(help)}`,
    ...(valuesKey ? [`Values key: ${plain(valuesKey)}`] : []),
    // GitHub shows a related location only if the message links to it.
    ...related.map((other, index) => `[Also](${index + 1}) ${plain(`${formatPosition(other)}: ${other.message}`)}`),
  ];
  return {
    ruleId: rule,
    ruleIndex,
    level: severity,
    message: { text: lines.join('\n') },
    locations: [
      {
        physicalLocation: physicalLocationOf(finding),
        logicalLocations: object && [
          { kind: 'resource', name: printable(object.name), fullyQualifiedName: printable(refKey(object)) },
        ],
      },
    ],
    relatedLocations: related.map((other, index) => ({
      id: index + 1,
      physicalLocation: physicalLocationOf(other),
      message: { text: plain(other.message) },
    })),
    // The only key that GitHub reads.
    partialFingerprints: fingerprint && { primaryLocationLineHash: fingerprint },
  };
}

function suppressionOf({ suppressedBy, reason }: SuppressedFinding): object {
  return { kind: suppressedBy === 'annotation' ? 'inSource' : 'external', justification: printable(reason) };
}

/** The steps that lead through a finding to what it makes possible. */
export interface Flow {
  title: string;
  steps: Related[];
}

function codeFlowOf({ title, steps }: Flow): object {
  const locations = steps.map((step) => ({
    location: { physicalLocation: physicalLocationOf(step), message: { text: plain(step.message) } },
  }));
  return { message: { text: plain(title) }, threadFlows: [{ locations }] };
}

export interface SarifContent extends Pick<Report, 'complete' | 'findings' | 'suppressed' | 'unjudged'> {
  rules: readonly RuleSummary[];
  /** The result in a sentence. */
  outcome: string;
  /** What was examined and assumed. */
  scope: readonly string[];
  flows?: ReadonlyMap<Finding, readonly Flow[]>;
  /** The run's property bag. */
  properties?: object;
}

/** GitHub requires a description of every rule that a result names. */
function rulesOf({ rules, findings, suppressed }: SarifContent): RuleSummary[] {
  const found = [...findings, ...suppressed].map(({ rule, severity }) => ({
    name: rule,
    level: severity,
    summary: `sccout reports ${rule}.`,
  }));
  return uniqueBy([...rules, ...found], ({ name }) => name);
}

/** Code scanning marks lines, so a fault that stands in several files has a result in each. */
function atEachPlace(finding: Finding): Finding[] {
  return uniqueBy([finding, ...(finding.repeats ?? [])], ({ file, line, column }) => `${file}:${line}:${column}`);
}

export function renderSarif(content: SarifContent, version: string): string {
  const { complete, findings, suppressed, outcome, scope, flows, properties } = content;
  const rules = rulesOf(content);
  const ids = rules.map(({ name }) => name);
  // Either every result has a list of suppressions, or none has.
  const result = (finding: Finding, suppressions: object[]): object => ({
    ...resultOf(finding, ids.indexOf(finding.rule)),
    codeFlows: flows?.get(finding)?.map(codeFlowOf),
    ...(suppressed.length > 0 && { suppressions }),
  });
  const notification = (level: string, text: string): object => ({ level, message: { text: plain(text) } });
  return renderJson({
    $schema: SCHEMA,
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'sccout', version, semanticVersion: version, rules: rules.map(descriptorOf) } },
        invocations: [
          {
            executionSuccessful: complete,
            toolExecutionNotifications: [
              notification(complete ? 'note' : 'error', outcome),
              ...withoutFinding(content).map((entry) => ({
                ...notification('warning', unjudgedSentence(entry)),
                locations: [{ physicalLocation: physicalLocationOf(entry) }],
              })),
              ...scope.map((sentence) => notification('note', sentence)),
            ],
          },
        ],
        properties,
        columnKind: 'utf16CodeUnits',
        results: [
          ...findings.flatMap(atEachPlace).map((finding) => result(finding, [])),
          ...suppressed.map((finding) => result(finding, [suppressionOf(finding)])),
        ],
      },
    ],
  });
}
