import type { Report } from '../model/report.js';
import { checkOne } from './check-one.js';
import { configured } from './judged-installs.js';
import type { CheckOptions } from './options.js';
import { policyOf } from './policy.js';
import { ReportBuilder } from './report-builder.js';
import { resultsOf } from './results.js';

/** Judges every install under the paths. Bad options throw a UsageError; bad input is reported. */
export async function check(given: CheckOptions): Promise<Report> {
  const options = await configured(given);
  const builder = new ReportBuilder(options);
  const policy = await policyOf(options);
  for await (const outcome of resultsOf('check', checkOne, options)) builder.add(outcome);
  return builder.finish(policy);
}
