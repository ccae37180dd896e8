import type { KubeClient } from '../../kube/client.js';
import { type KnownObject, pathOf, pathOfObject, TYPES } from '../../kube/resources.js';
import { AS_SCCOUT } from '../objects/names.js';
import { versionOf } from './essence.js';

/** Replaces the version that the object names, or creates it if it names none. Either fails with 409 on a race. */
export function save<T extends KnownObject>(client: KubeClient, body: T, signal?: AbortSignal): Promise<T> {
  const call = { body, query: AS_SCCOUT, signal };
  return versionOf(body)
    ? client.send<T>('PUT', pathOfObject(body), call)
    : client.send<T>('POST', pathOf(TYPES[body.kind], { namespace: body.metadata.namespace }), call);
}

/** Creates by server-side apply, which unlike a POST can be granted for one name alone. */
export function createByName(client: KubeClient, body: KnownObject): Promise<unknown> {
  const query = { ...AS_SCCOUT, force: 'true' };
  return client.send('PATCH', pathOfObject(body), { body, query, contentType: 'application/apply-patch+yaml' });
}
