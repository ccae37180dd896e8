import { pathOf, TYPES } from '../kube/resources.js';
import type { Scc } from '../model/scc.js';
import type { Context } from './context.js';
import { reasonOf } from './loop.js';
import { PROBE_NAME } from './objects/names.js';

/** Has the API server try out an SCC, which only the webhook would default. Says why it did not, if so. */
export async function probeThroughApiServer({ client, settings }: Context): Promise<string | undefined> {
  const type = TYPES.SecurityContextConstraints;
  const anything = { type: 'RunAsAny' };
  const { apiVersion, kind } = type;
  const advice = `Can it reach ${settings.url?.origin}? In kind, 127.0.0.1 is the node's container and not this machine`;
  try {
    const { fsGroup } = await client.send<Scc>('PATCH', pathOf(type, { name: PROBE_NAME }), {
      body: { apiVersion, kind, metadata: { name: PROBE_NAME }, runAsUser: anything, seLinuxContext: anything },
      query: { dryRun: 'All', fieldManager: PROBE_NAME },
      contentType: 'application/apply-patch+yaml',
    });
    return fsGroup ? undefined : `the API server has not called the webhook. ${advice}`;
  } catch (error) {
    return `the API server says: ${reasonOf(error)}. ${advice}`;
  }
}
