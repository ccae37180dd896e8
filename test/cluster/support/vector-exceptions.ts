// Where a Kubernetes 1.34 API server with a webhook cannot answer as OpenShift 4.22, which is Kubernetes 1.35, did.
import { createCluster } from '../../../src/admission/cluster.js';
import type { Fields } from '../../support/cluster.js';
import { decidedFields, podSecurityWarnings, same } from './vectors.js';

interface Exception {
  name: string;
  /** How many answers of each family it explains. */
  counts: Record<string, number>;
  explains: (mismatch: { scenario: Fields; request: Fields; recorded: Fields; got: Fields }) => boolean;
}

const hasUserNamespace = ({ object }: Fields) => object.spec?.hostUsers === false;

/** The checks that 1.35 relaxes for a pod with `hostUsers: false`. */
const RELAXED = /(?:, )?(?:procMount|runAsNonRoot != true|runAsUser=0) \([^)]*\)/g;
const withoutRelaxed = (text: string) => text.replace(RELAXED, '').replace('": , ', '": ');

export const EXCEPTIONS: Exception[] = [
  {
    name: "1.34's own Pod Security adds a warning about a pod with hostUsers: false",
    counts: { 'pod-security': 1 },
    explains({ request, recorded, got }) {
      const [extra = '', ...rest] = got.warnings ?? [];
      const details = (text = '') => withoutRelaxed(text).replace(/^[^"]*"[^"]*": /, '');
      return (
        hasUserNamespace(request) && same({ ...got, warnings: rest }, recorded) && details(extra) === details(rest[0])
      );
    },
  },
  {
    name: "1.34's own Pod Security refuses an unmasked /proc in a pod with hostUsers: false",
    counts: { 'pod-security': 3 },
    explains: ({ request, recorded, got }) =>
      hasUserNamespace(request) &&
      /violates PodSecurity "baseline:latest": .*procMount \(/.test(got.message) &&
      (recorded.allowed
        ? withoutRelaxed(got.message).endsWith('": ')
        : withoutRelaxed(got.message) === recorded.message),
  },
  {
    // In every version: the server leaves empty lists out of the JSON that it sends to a webhook.
    name: 'a webhook cannot tell supplementalGroups: [] from none',
    counts: { 'scc-default': 10, 'scc-custom': 26, 'pod-security': 2 },
    explains({ scenario, request, got }) {
      if (request.object.spec?.securityContext?.supplementalGroups?.length !== 0) return false;
      const asSeen: Fields = structuredClone(request);
      delete asSeen.object.spec.securityContext.supplementalGroups;
      const answer = createCluster({ release: '4.22', objects: scenario.objects }).admit(asSeen);
      return answer.allowed
        ? same(got, {
            allowed: true,
            fields: decidedFields(answer.object),
            warnings: podSecurityWarnings(answer.warnings),
          })
        : same(got, { allowed: false, code: answer.code, message: answer.message });
    },
  },
];
