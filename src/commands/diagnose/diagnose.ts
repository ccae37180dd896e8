import { unique } from '../../core/collections.js';
import { clipped, counted } from '../../core/phrases.js';
import { withRepeats } from '../../core/repeats.js';
import type { DiagnoseReport, Diagnosis, Report } from '../../core/report.js';
import { UsageError } from '../../core/usage-error.js';
import { BadArchive } from '../../host/archive/bytes.js';
import { diskProblem } from '../../host/file-text.js';
import { logBytes } from '../../host/log-lines.js';
import { nameOfPath, STDIN_NAME, STDIN_PATH } from '../../host/paths.js';
import type { CheckOptions } from '../../pipeline/options/options.js';
import { unreadableInput } from '../../rules/input/unreadable/rule.js';
import { findingBehind, tiedTo } from './against.js';
import type { Cause } from './causes.js';
import { Scanner } from './scanner.js';

export interface DiagnoseOptions extends Omit<CheckOptions, 'paths' | 'explain' | 'baseline'> {
  /** A file, plain or compressed; by default standard input. */
  log?: string;
  /** The log itself, in place of a file. */
  text?: string;
  /** The manifests that the log is about. */
  against?: readonly string[];
}

function diagnosisOf(
  { rule, severity = 'error', message, help, subject, yaml, line, count }: Cause,
  file: string,
): Diagnosis {
  const sentence = clipped(message, 300);
  return {
    rule,
    severity,
    message: sentence,
    help: clipped(help, 300),
    title: sentence,
    label: '',
    subject,
    file,
    line,
    related: [],
    releases: [],
    count,
    ...(yaml && { yaml }),
  };
}

async function scan(scanner: Scanner, { log = STDIN_PATH, text }: DiagnoseOptions): Promise<void> {
  if (text !== undefined) return scanner.push(Buffer.from(text));
  try {
    for await (const chunk of logBytes(log)) scanner.push(chunk);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(`${log}: ${(error instanceof BadArchive ? error : diskProblem(log, error)).message}`);
  }
}

/** Finds the messages that sccout knows in a log, and says for each cause what to do. It never guesses at the rest. */
export async function diagnose(options: DiagnoseOptions): Promise<DiagnoseReport> {
  const { log = STDIN_PATH, against = [] } = options;
  const checked: Report | undefined =
    against.length > 0 ? await (await import('../check/check.js')).check({ ...options, paths: against }) : undefined;
  const names = unique(checked?.workloads.map(({ name }) => name) ?? []);
  const scanner = new Scanner(names.length > 1 ? names : []);
  await scan(scanner, options);
  const { causes, lines, dropped } = scanner.finish();

  const known = withRepeats(checked?.findings ?? []);
  const findings = causes.map((cause) => {
    const diagnosis = diagnosisOf(cause, log === STDIN_PATH ? STDIN_NAME : nameOfPath(log));
    const finding = checked && findingBehind(cause, known, scanner.mentioned);
    return finding ? tiedTo(diagnosis, finding, known) : diagnosis;
  });
  const complete = checked?.complete ?? true;
  const leftOut = dropped > 0 ? [`Left out: ${counted(dropped, 'message')} of further causes.`] : [];
  const unread = checked?.findings.find(({ rule }) => rule === unreadableInput.id);
  const why = unread ? `${unread.file}: ${unread.message}` : '"sccout check" says why';
  const unjudged = complete ? [] : [`The manifests could not be judged in full; ${why}.`];
  return {
    schemaVersion: 1,
    complete,
    releases: checked?.releases ?? [],
    workloads: checked?.workloads ?? [],
    findings,
    suppressed: [],
    installs: checked?.installs ?? [],
    skipped: checked?.skipped ?? [],
    unjudged: checked?.unjudged ?? [],
    assumptions: [...(checked?.assumptions ?? []), ...unjudged, ...leftOut],
    lines,
  };
}
