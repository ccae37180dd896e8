import type { AuditReport, AuditVerdict } from '../../core/audit.js';
import { counted } from '../../core/phrases.js';
import { findingBlocks } from '../markdown-findings.js';
import { code, fitting, prose, tableRow } from '../markdown-text.js';
import { unjudgedBlocks, withoutFinding } from '../unjudged.js';
import { gistOf, isLocated, lineOf, placeOf, sentenceOf, type SharedPath, sharedPaths } from './paths.js';
import {
  findingsBelowRanking,
  isOnCluster,
  isRanking,
  operatorAmong,
  type Standing,
  standingsOf,
} from './standings.js';
import * as words from './words.js';

/** Together they stay below the 65,536 characters of a GitHub comment. */
const ROOM = { table: 45_000, details: 50_000, scope: 4000, all: 64_000 };
const ICONS = { error: '❌', warning: '⚠️', note: '❔', good: '✅' };

function withIcon(verdict: AuditVerdict): string {
  return `${ICONS[words.VERDICT_TONES[verdict]]} ${verdict}`;
}

function pathBlock({ title, steps }: SharedPath): string {
  const items = steps.map((step, index) => {
    const place = isLocated(step) ? code(placeOf(step)) : `*${placeOf(step)}*`;
    return `${index + 1}. ${prose(sentenceOf(step, steps[index - 1]?.actor))} (${place})`;
  });
  return `**${title}**\n\n${items.join('\n')}`;
}

function standingBlock(standing: Standing): string {
  const { install, verdict, safest } = standing;
  const others = words.otherModes(standing).map((other) => `- ${other.modes}: ${withIcon(other.verdict)}`);
  return [
    `### ${code(install.name)}${words.releaseSuffix(standing)}: ${withIcon(verdict)}${words.modeSuffix(standing)}`,
    ...words.caveats(standing),
    words.loweringSentence(standing),
    safest.lowering?.remove.map((rule) => `- ${code(lineOf(rule))}: ${prose(rule.message)}`).join('\n'),
    others.length > 0 && `**Other modes**\n\n${others.join('\n')}`,
    ...sharedPaths(standing).map(pathBlock),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function rowOf(standing: Standing): string {
  const { install, verdict, safest } = standing;
  return tableRow([
    code(install.name) + words.releaseSuffix(standing),
    `${withIcon(verdict)}${safest.unbound ? ' (judged as if bound)' : ''}${safest.lowerLimit ? ' (partly judged)' : ''}`,
    safest.installMode ?? '',
    words.loweringCell(standing),
    prose(gistOf(standing)),
  ]);
}

function cutNote(cut: number, what: string): string[] {
  return cut > 0
    ? [`*The ${what} of ${counted(cut, 'more install')} did not fit; the other formats have them all.*`]
    : [];
}

function rankingBlocks(standings: readonly Standing[]): string[] {
  const head = ['Install', 'Verdict', 'Safest mode', 'Rules to remove', 'Why'];
  const shown = fitting(standings.map(rowOf), ROOM.table);
  return [
    [tableRow(head), tableRow(head.map(() => '---')), ...shown].join('\n'),
    ...cutNote(standings.length - shown.length, 'verdicts'),
  ];
}

export function renderAuditMarkdown(report: AuditReport, { verbose = false }: { verbose?: boolean }): string {
  const standings = standingsOf(report);
  const ranks = isRanking(standings);
  const isBrief = ranks && !verbose;
  const top = [
    '## sccout audit',
    `**${words.auditOutcome(report, standings)}**`,
    ...(ranks ? rankingBlocks(standings) : []),
  ];
  const operator = operatorAmong(standings);
  const brief = findingsBelowRanking(report.findings, operator);
  const details = standings.filter((standing) => !isBrief || standing === operator).map(standingBlock);
  const shown = fitting(details, ROOM.details - top.join('\n\n').length);
  const opening = [
    ...top,
    ...shown,
    ...cutNote(details.length - shown.length, 'paths'),
    ...unjudgedBlocks(withoutFinding(isBrief ? { ...report, findings: brief } : report)),
  ].join('\n\n');
  const scope = fitting(words.auditScope(report).map(prose), ROOM.scope).join(' ');
  const listed = isBrief ? { ...report, findings: [...brief, ...report.findings.filter(isOnCluster)] } : report;
  const findings = findingBlocks(listed, verbose, ROOM.all - opening.length - scope.length);
  const pointer = isBrief ? ['*For the paths and findings of any install, audit one install or add `--verbose`.*'] : [];
  return `${[opening, ...findings, ...pointer, '---', scope].join('\n\n')}\n`;
}
