import { listed } from '../../../core/phrases.js';
import { pattern, refusedObject } from '../../logs/context.js';
import { type LogMatch, type LogMessage, WEIGHTS } from '../../logs/log-message.js';
import type { Rule } from '../../rule.js';
import { deniedRequests } from '../denied-requests.js';
import { forDeniedRequest } from '../fix-requests.js';
import { missing, shortName, takeRequest, userBefore } from '../log-requests.js';
import { deniedWrites } from '../refused-writes.js';
import { forUnmetNeed, withUnmetNeeds } from '../unmet-needs.js';

const VERBS = 'get list watch create update patch delete use bind escalate impersonate approve sign'.split(' ');
const URL_PATH = pattern(String.raw`^path "(/[\w./-]*)["']`);

function anonymous(subject: string): LogMatch {
  return {
    message: `a request for ${subject} carries no credentials, so it counts as system:anonymous`,
    help: "send the service account's token with it, or log in; grant nothing to system:anonymous",
    subject,
    weight: WEIGHTS.cause,
  };
}

function urlDenied(path: string, verb: string, username: string | undefined): LogMatch {
  return {
    message: `${shortName(username) ?? 'the user'} may not ${verb} the URL ${path}`,
    help: `grant ${verb} on that URL with a ClusterRole`,
    subject: path,
    grant: { rules: [{ nonResourceURLs: [path], verbs: [verb] }], username },
    weight: WEIGHTS.refusal,
  };
}

const forbidden: LogMessage = {
  phrases: [...VERBS, 'deletecollection'].map((verb) => `cannot ${verb}`),
  read(context, phrase) {
    const verb = phrase.slice('cannot '.length);
    const isTheServers =
      /^resource["']/.test(context.after(9)) || /user(?:["']*[\w:.@/#+=-]+["']*)?$/i.test(context.before(200));
    if (!isTheServers) return undefined;
    const username = userBefore(context);
    const [path] = context.take(URL_PATH, 200);
    if (path) return username === 'system:anonymous' ? anonymous(path) : urlDenied(path, verb, username);
    const request = takeRequest(context);
    if (!request) return undefined;
    // OpenShift 3 says it twice.
    context.take(/^[^:]{0,8}:User["'][^"']+["']cannot[^:]{0,100}?in(?:project|thecluster)/, 400);
    const { resource, group, namespace, isCut } = request;
    if (username === 'system:anonymous') return anonymous(resource);

    // An informer that lists goes on to watch.
    const verbs = verb === 'list' || verb === 'watch' ? ['list', 'watch'] : [verb];
    const who = shortName(username) ?? 'the user';
    const where = isCut ? '' : namespace ? ` in namespace ${namespace}` : ' cluster-wide';
    const narrower =
      !namespace && !isCut && verbs.length > 1
        ? '; or, if it serves only its own namespace, have its cache watch only that'
        : '';
    const role = isCut ? 'in its role' : `with a ${namespace ? 'Role' : 'ClusterRole'}`;
    return {
      message: `${who} may not ${verb} ${resource}${group && ` (${group})`}${where}`,
      key: `${username} ${verbs[0]} ${resource} ${group}${where}`,
      help: `grant ${listed(verbs)} on ${resource} ${role}${narrower}`,
      subject: resource,
      grant: {
        rules: [{ apiGroups: [group], resources: [resource], verbs }],
        username: isCut ? undefined : username,
        namespace,
      },
      about: who,
      weight: WEIGHTS.refusal,
    };
  },
};

const routeHost: LogMessage = {
  phrases: [
    'permission to set the host field of the route',
    'permission to set certificate fields on the route',
    'permission to set the subdomain field of the route',
  ],
  read(context) {
    const verb = /Invalidvalue:[^:]*:youdonothave$/.test(context.before(300)) ? 'update' : 'create';
    return missing(verb, 'route.openshift.io', 'routes/custom-host', "setting a route's host or certificate");
  },
};

const restrictedEndpoint: LogMessage = {
  phrases: ['endpoint address', 'endpoint port TCP:'],
  read(context) {
    if (context.take(pattern(String.raw`^([\da-f.:]+) is not allowed`)).length === 0) return undefined;
    const { resource, name } = refusedObject(context);
    const [group, target] = resource?.startsWith('endpointslices')
      ? ['discovery.k8s.io', 'endpointslices']
      : ['', 'endpoints'];
    const why = "an endpoint inside the cluster's own networks, or on a reserved port,";
    return missing('create', group, `${target}/restricted`, why, name);
  },
};

export const missingPermission: Rule<'rbac/missing-permission'> = {
  id: 'rbac/missing-permission',
  level: 'error',
  summary: 'The operator or the installer lacks a permission that a write needs.',
  needsGrant: true,
  hidesLaterFaults: true,
  check: (simulation) =>
    withUnmetNeeds(simulation, 'request', [
      ...deniedWrites(simulation, {
        request: 'this write',
        'route-host': "setting a route's host or certificate",
        'restricted-endpoint': 'an endpoint inside the cluster, or on a reserved port,',
      }),
      ...deniedRequests(simulation, 'request', 'route-host'),
    ]),
  fix: { stage: 'install', candidates: forUnmetNeed('request', forDeniedRequest) },
  logs: [forbidden, routeHost, restrictedEndpoint],
};
