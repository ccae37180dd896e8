import type { AdvisedEdit } from '../../../core/finding.js';

/** The reasons for which OpenShift makes no Route, or serves none. */
export const REASONS = {
  class: {
    label: 'OpenShift makes Routes only for its own classes, and the install has no controller for this one',
    help: 'unless the cluster runs that controller, use the class openshift-default, or none',
  },
  'default-backend': {
    label: 'OpenShift ignores the default backend',
    help: 'give the backend a rule, with a host and the path /',
  },
  'no-host': {
    label: 'OpenShift skips a rule without a host',
    help: "give the rule a host; or write a Route, which gets one under the cluster's domain",
  },
  wildcard: {
    label: 'the router admits no wildcard host, unless an admin has set wildcardPolicy: WildcardsAllowed',
    help: 'write a rule for each host',
  },
  'exact-path': {
    label: 'OpenShift skips a path of the type Exact',
    help: 'use pathType: Prefix, if the paths below this one may be reached too',
    edits: [{ field: 'pathType', value: 'Prefix' }],
  },
  'resource-backend': {
    label: 'a Route leads only to a Service',
    help: 'put a Service in front of the resource',
  },
  'service-port': {
    label: 'the Service has no such port',
    help: "use the name or the number of one of the Service's ports, and not its targetPort",
  },
  'passthrough-path': {
    label: 'with passthrough the router sees no path, so a Route that has one is refused',
    help: 'remove the path, and use pathType: ImplementationSpecific',
  },
  'tls-without-secret': {
    label: 'OpenShift waits for a Secret for each host that is listed under tls, and this entry names none',
    help: "set secretName; or, for the router's own certificate, make the entry empty: tls: [{}]",
  },
  'tls-secret': {
    label: 'OpenShift takes a certificate only from a Secret of the type kubernetes.io/tls',
    help: 'give the Secret that type, and the keys tls.crt and tls.key',
  },
} satisfies Record<string, { label: string; help: string; edits?: AdvisedEdit[] }>;

export type Reason = keyof typeof REASONS;
