import type { Failure } from '../../host/spawn.js';
import type { Reference } from './pull-reference.js';

export const OR_GIVE = 'or give the image with --image';

/** Why an image was not pulled, in words that may be shown. */
export class PullError extends Error {
  readonly help: string;

  constructor(message: string, help: string) {
    super(message);
    this.help = `${help}, ${OR_GIVE}`;
  }
}

/** `HOST` stands for the registry. */
type Words = readonly [message: string, help: string];

export const NO_LINUX: Words = ['it holds no image for Linux', 'name one that does'];

/** The first that matches counts. A mirror's answer says more than a source that cannot be reached, so that comes last. */
const BY_MESSAGE: readonly (readonly [RegExp, ...Words])[] = [
  [/loading registries configuration/, 'skopeo cannot read registries.conf', 'mend that file'],
  [/ is blocked in /, 'registries.conf blocks HOST', 'allow it there'],
  [
    /loading trust policy/,
    'skopeo has no policy.json that it can read',
    'write one, as containers-policy.json(5) says',
  ],
  [/Source image rejected/, 'your policy.json rejects it', 'check its signature and that policy'],
  [/getting username and password/, 'your auth file or credential helper failed', 'mend it, and log in again'],
  [/no space left on device|disk quota exceeded/, 'the disk is full', 'set XDG_CACHE_HOME to a folder with room'],
  [
    /\bx509: |tls: failed to verify/,
    'the certificate of HOST is not trusted',
    'put its CA into ~/.config/containers/certs.d/HOST/ca.crt',
  ],
  [/HTTP response to HTTPS client/, 'HOST has no TLS', 'set "insecure = true" for it in registries.conf'],
  [/toomanyrequests|too many requests/i, 'HOST limits the rate of pulls', 'run "skopeo login HOST", try again later'],
  [
    /unauthorized|authentication required|denied: |resource is denied|invalid username|40[13] \(?(?:Forbidden|Unauth)/,
    // Docker Hub and Quay answer alike for a repository that is private and one that is missing.
    'HOST needs a login, or has no such repository',
    'check the name and run "skopeo login HOST"',
  ],
  [
    /manifest unknown|name unknown|not found|404 \(?Not Found|StatusCode: 404|deleted or has expired/,
    'it was not found on HOST',
    'correct its name or tag, push it',
  ],
  [/operation on artifact|no image found in/, ...NO_LINUX],
  [/blob unknown|[Dd]igest did not match|does not match provided/, 'it is damaged on HOST', 'push it again'],
  [
    /pinging container registry|dial tcp|proxyconnect|timeout|connection reset|unexpected EOF|HTTP status: 5/,
    'HOST is unreachable',
    'check the name, your network and HTTPS_PROXY',
  ],
];

const BY_FAILURE: Record<Failure['failure'], Words> = {
  missing: ['skopeo is not installed', 'install skopeo'],
  timeout: ['HOST took too long', 'allow more time with SCCOUT_PULL_SECONDS'],
  'too-large': ['HOST answered with more than an image has', 'check the name'],
  error: ['skopeo failed', 'run "skopeo copy" on it to see why'],
};

/** skopeo's own words may quote credentials and signed URLs, so they only choose among ours. */
export function pullErrorOf({ failure, stderr }: Failure, { registry = '', path, tag }: Reference): PullError {
  // A name may itself hold a telling word.
  const said = stderr.replaceAll(`/${path}`, '').replaceAll(`:${tag}`, '').replaceAll(`manifest ${tag} in`, '');
  const [, ...known] = (failure === 'error' && BY_MESSAGE.find(([pattern]) => pattern.test(said))) || [];
  const [message, help] = known.length === 2 ? known : BY_FAILURE[failure];
  const asked = said.includes('Mirrors also failed') ? `${registry} or its mirror` : registry;
  return new PullError(message.replace('HOST', asked), help.replace('HOST', registry));
}
