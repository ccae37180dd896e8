// The install test compiles this against the installed package's types alone, and runs it.
import { audit, check, createCluster, type Report, UsageError } from 'sccout';

const report: Report = await check({ paths: ['config/default', 'operands'], source: '.', images: ['Dockerfile'] });
const { audits } = await audit({ paths: ['bundles/1.5.0'] });
const { allowed } = createCluster().authorize({ user: { username: 'dev', groups: [] }, verb: 'get', resource: 'pods' });
// @ts-expect-error The types must be real ones, and not `any`.
const misuse: unknown = await check({ paths: ['deploy'], release: ['3.11'], relase: '4.22' }).catch(
  (error) => error instanceof UsageError,
);

console.log(
  JSON.stringify({ rules: report.findings.map(({ rule }) => rule), verdict: audits[0]?.verdict, allowed, misuse }),
);
