import { Agent } from 'node:https';
import { eventually } from './eventually.mjs';
import { exchange } from './https.mjs';

const warningText = (header) => header.replace(/^299 - "(.*)"$/s, '$1').replace(/\\(.)/g, '$1');

/** Plain requests to an API server. It shares no code with the product's own client, which is under test. */
export function apiClient({ url, ca, token }) {
  const agent = new Agent({ ca, keepAlive: true });
  const resourcesByVersion = new Map();

  /** `as` and `groups` impersonate. A PATCH is a merge patch unless `contentType` says otherwise. */
  async function request(method, path, body, { as, groups, contentType } = {}) {
    const payload = body === undefined ? '' : JSON.stringify(body);
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': contentType ?? (method === 'PATCH' ? 'application/merge-patch+json' : 'application/json'),
      'content-length': Buffer.byteLength(payload),
      ...(as && { 'impersonate-user': as }),
      ...(groups?.length && { 'impersonate-group': groups }),
    };
    const answer = await exchange(url + path, { method, headers, agent }, payload);
    return {
      status: answer.status,
      body: answer.headers['content-type']?.[0].includes('json') ? JSON.parse(answer.text) : answer.text,
      warnings: (answer.headers.warning ?? []).map(warningText),
    };
  }

  /** The body of a request that must succeed. */
  async function must(method, path, ...rest) {
    const { status, body } = await request(method, path, ...rest);
    if (status >= 300) throw new Error(`${method} ${path}: ${status} ${body.message ?? body}`);
    return body;
  }

  /** Where objects like this one are created and listed. */
  async function collectionOf({ apiVersion, kind, metadata }) {
    const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
    const known = () => resourcesByVersion.get(root)?.find((each) => each.kind === kind && !each.name.includes('/'));
    // The kind of a new CRD takes a moment to appear.
    const discover = async () => {
      resourcesByVersion.set(root, (await must('GET', root)).resources);
      if (!known()) throw new Error(`${root} does not serve ${kind}`);
    };
    if (!known()) await eventually(discover, { timeout: 20_000 });
    const { name, namespaced } = known();
    return namespaced ? `${root}/namespaces/${metadata?.namespace ?? 'default'}/${name}` : `${root}/${name}`;
  }

  const pathOf = async (object) => `${await collectionOf(object)}/${encodeURIComponent(object.metadata.name)}`;

  /** Applies the objects in order, on the server's side, and gives them as stored. */
  async function apply(objects) {
    const stored = [];
    for (const object of objects) {
      const path = `${await pathOf(object)}?fieldManager=test&force=true`;
      stored.push(await must('PATCH', path, object, { contentType: 'application/apply-patch+yaml' }));
    }
    return stored;
  }

  return { request, must, collectionOf, pathOf, apply, disconnect: () => agent.destroy() };
}
