import { join } from 'node:path';
import type { InputError } from '../../core/install.js';
import { host } from '../../host/host.js';
import { runProgram, timeLimitSeconds, withFiles } from '../../host/programs.js';
import type { Failure, Outcome } from '../../host/spawn.js';
import { splitReference } from '../image/pull-reference.js';
import { type Chart, readChart } from './chart.js';
import { NO_HELM, OCI_SCHEME } from './names.js';

/** `HOST` stands for the registry. */
type Words = readonly [message: string, help: string];

const PULL_LIMIT = { variable: 'SCCOUT_PULL_SECONDS', usual: 300 };
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?$/;
const NO_TLS = /HTTP response to HTTPS client/;
const VERSION = /^v?\d+\.\d+\.\d+/;

/** The first that matches counts. */
const BY_MESSAGE: readonly (readonly [RegExp, ...Words])[] = [
  [/\bx509: |tls: failed to verify/, 'the certificate of HOST is not trusted', 'name its CA in SSL_CERT_FILE'],
  [NO_TLS, 'HOST has no TLS', 'download the chart with "helm pull --plain-http", and name the file'],
  [/toomanyrequests|too many requests/i, 'HOST limits the rate of pulls', 'log in, or try again later'],
  [
    /unauthorized|authentication required|authorization failed|denied|credential|\b40[13]\b(?![\d/:])|code 40[13]/i,
    'HOST needs a login, or has no such repository',
    'check the name and run "helm registry login HOST"',
  ],
  [/mediatype|minimum number of descriptors/i, 'it is no Helm chart', 'name what "helm push" made'],
  [
    /not found|name unknown|unable to locate any tags|could not locate a version/i,
    'it was not found on HOST',
    'correct its name or version; a prerelease must be named',
  ],
  [
    /dial tcp|proxyconnect|timeout|connection reset|EOF|status code 5/,
    'HOST is unreachable',
    'check the name, your network and HTTPS_PROXY',
  ],
];

/** Helm's own words may quote credentials and signed URLs, so they only choose among ours. */
function wordsFor({ failure, stderr }: Failure, name: string): Words {
  if (failure === 'missing') return [NO_HELM.message, NO_HELM.help];
  if (failure === 'timeout') return ['HOST took too long', `allow more time with ${PULL_LIMIT.variable}`];
  // A name may itself hold a telling word.
  const said = stderr.replaceAll(`/${name}`, '');
  const [, ...known] = BY_MESSAGE.find(([pattern]) => pattern.test(said)) ?? [];
  return known.length === 2 ? known : ['Helm failed', 'run "helm pull" on it to see why'];
}

/** Only a registry on this machine may do without TLS. */
export async function helmPull(args: readonly string[], cwd: string, registry = ''): Promise<Outcome> {
  const options = { cwd, access: 'as-user', timeLimitMs: timeLimitSeconds(PULL_LIMIT) * 1000 } as const;
  const outcome = await runProgram('helm', ['pull', ...args], options);
  const isPlain = 'failure' in outcome && NO_TLS.test(outcome.stderr) && LOOPBACK.test(registry);
  return isPlain ? runProgram('helm', ['pull', '--plain-http', ...args], options) : outcome;
}

/** Reads `oci://HOST/PATH/CHART[:VERSION][@DIGEST]` with the user's own logins, if it may be pulled. */
export async function readOciChart(location: string, mayPull = false): Promise<Chart | InputError> {
  // A tag has `_` where the version has `+`.
  const reference = splitReference(location.slice(OCI_SCHEME.length).replace('+', '_'));
  if (!reference?.registry) {
    // It is not echoed: it may hold a password.
    const help = `write ${OCI_SCHEME}HOST/PATH/CHART:VERSION, and log in with "helm registry login"`;
    return { file: `${OCI_SCHEME}…`, message: 'not the reference of a chart', help };
  }
  const { registry, path, tag, digest } = reference;
  const problem = (title: string, [message, help]: Words): InputError => ({
    file: location,
    title: `the chart ${location} ${title}`,
    message: message.replace('HOST', registry),
    help: help.replace('HOST', registry),
  });
  if (!mayPull)
    return problem('was not pulled', [
      'a registry is read only with --pull',
      'pass --pull, or name the file that "helm pull" saves',
    ]);

  const repository = `${OCI_SCHEME}${registry}/${path}`;
  // Every Helm 3 takes a version as a flag. Without one, it finds the newest.
  const wanted = digest
    ? ['--', `${repository}@${digest}`]
    : VERSION.test(tag)
      ? [`--version=${tag.replace('_', '+')}`, '--', repository]
      : ['--', location.endsWith(`:${tag}`) ? `${repository}:${tag}` : repository];
  return withFiles(new Map(), async (cwd) => {
    const outcome = await helmPull(wanted, cwd, registry);
    if ('failure' in outcome) return problem('cannot be pulled', wordsFor(outcome, path));
    return readChart(location, join(cwd, host().list(cwd)[0]?.name ?? 'none'));
  });
}
