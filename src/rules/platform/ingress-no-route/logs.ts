import { type LogMessage, saying, WEIGHTS } from '../../logs/log-message.js';
import { type Reason, REASONS } from './reasons.js';

/** What the events of route-controller-manager say of each reason, from 4.16. */
const PHRASES: readonly [Reason, string][] = [
  ['no-host', 'Missing host field in rule at index'],
  ['exact-path', 'Unsupported exact path type in rule'],
  ['resource-backend', 'Missing backend service field in rule'],
  ['service-port', 'No valid target port for backend service'],
  ['passthrough-path', 'passthrough termination does not support paths'],
];

const message = (phrase: string, subject: string, { label, help }: { label: string; help: string }): LogMessage =>
  saying([phrase], { message: `a Route is not made: ${label}`, help, subject, weight: WEIGHTS.cause });

export const ingressNoRouteLogs: readonly LogMessage[] = [
  ...PHRASES.map(([reason, phrase]) => message(phrase, reason, REASONS[reason])),
  message('Invalid or missing TLS secret for rule host', 'tls-secret', {
    label: 'the Secret for a host under tls is not named, does not exist, or is not of the type kubernetes.io/tls',
    help: "create that Secret; or, for the router's own certificate, make the entry empty: tls: [{}]",
  }),
];
