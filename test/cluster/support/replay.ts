// Puts recorded scenarios to a real API server that has `sccout serve` as its webhook.
import { isDeepStrictEqual } from 'node:util';
import type { Fields } from '../../support/cluster.js';
import { decidedFields, podSecurityLabels, podSecurityWarnings } from './vectors.js';
import { startControlPlane } from './control-plane.mjs';
import { inParallel } from './in-parallel.mjs';
import { binding, clusterRole } from './objects.mjs';
import { eventually, startServe } from './serve.mjs';

/** Scenarios reuse the names of these, or grant through them to the same users, so they exist for one at a time. */
const EXCLUSIVE_KINDS = ['SecurityContextConstraints', 'ClusterRole', 'ClusterRoleBinding', 'CSIDriver'];
const isExclusive = ({ kind }: Fields) => EXCLUSIVE_KINDS.includes(kind);

/** A recorded object with the metadata that this server gave it, in place of what its own server did. */
function withIdentity(object: Fields, { uid, resourceVersion, creationTimestamp, generation }: Fields = {}): Fields {
  return { ...object, metadata: { ...object.metadata, uid, resourceVersion, creationTimestamp, generation } };
}

export async function startReplay(scenarios: Fields[]) {
  // No garbage collector: the recorded objects name owners that do not exist.
  const plane = await startControlPlane({ controllers: ['clusterrole-aggregation'] });
  const create = async (object: Fields) => plane.must('POST', await plane.collectionOf(object), object);
  const admins = { kind: 'Group', name: 'system:cluster-admins' };
  await create(binding({ name: 'cluster-admins' }, 'cluster-admin', admins));

  // Before the webhook exists, so that the objects that updates start from are stored exactly as recorded.
  const storedMetadata = new Map<Fields, Fields>();
  await inParallel(scenarios, 8, async ({ objects, steps }: Fields) => {
    for (const object of objects.filter((each: Fields) => !isExclusive(each)))
      await (object.kind === 'CustomResourceDefinition' ? plane.apply([object]) : create(object));
    for (const { admit } of steps.filter((step: Fields) => step.admit?.oldObject))
      storedMetadata.set(admit, (await create(withIdentity(admit.oldObject))).metadata);
  });
  const serve = await startServe(plane, { args: ['--openshift', '4.22'] });

  const cachedCounts = async () => {
    const { body } = await serve.get('/metrics');
    return EXCLUSIVE_KINDS.map((kind) =>
      Number(new RegExp(`^sccout_cached_objects{kind="${kind}"} (\\d+)`, 'm').exec(body)?.[1] ?? 0),
    );
  };
  const untilCached = (counts: number[]) =>
    eventually(async () => isDeepStrictEqual(await cachedCounts(), counts), { interval: 2 });
  const baseline = await Promise.all(
    ['security.openshift.io/v1', 'rbac.authorization.k8s.io/v1', 'rbac.authorization.k8s.io/v1', 'storage.k8s.io/v1']
      .map((apiVersion, index) => ({ apiVersion, kind: EXCLUSIVE_KINDS[index] }))
      .map(async (type) => (await plane.must('GET', await plane.collectionOf(type))).items.length),
  );

  /** Runs a job while both the webhook and the API server's own authorizer know of the scenario, and of no other. */
  async function within<T>({ id, objects }: Fields, job: () => Promise<T>): Promise<T> {
    // Watches keep their order, so once this last grant counts, all before it do.
    const marker = [
      clusterRole('marker', [{ verbs: ['get'], nonResourceURLs: [`/${id}`] }]),
      binding({ name: 'marker' }, 'marker', { kind: 'User', name: id }),
    ];
    const own = [...objects.filter(isExclusive), ...marker];
    const review = { spec: { user: id, nonResourceAttributes: { verb: 'get', path: `/${id}` } } };
    await untilCached(baseline);
    try {
      for (const object of own) await create(object);
      await untilCached(
        EXCLUSIVE_KINDS.map((kind, index) => baseline[index] + own.filter((each) => each.kind === kind).length),
      );
      await eventually(
        async () =>
          (await plane.must('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', review)).status.allowed,
        { interval: 2 },
      );
      return await job();
    } finally {
      for (const object of own) await plane.request('DELETE', await plane.pathOf(object));
    }
  }

  /** The answer to a dry run of a recorded request, in the recorded form. */
  async function admit(request: Fields): Promise<Fields> {
    const { user, operation, subresource } = request;
    const object = withIdentity(request.object, storedMetadata.get(request));
    const [method, path] =
      operation === 'CREATE'
        ? ['POST', await plane.collectionOf(object)]
        : ['PUT', `${await plane.pathOf(object)}${subresource ? `/${subresource}` : ''}`];
    const { status, body, warnings } = await plane.request(method, `${path}?dryRun=All`, object, {
      as: user.username,
      groups: user.groups,
    });
    if (status < 300) return { allowed: true, fields: decidedFields(body), warnings: podSecurityWarnings(warnings) };
    const message = body.message.replace(/^admission webhook "[^"]+" denied the request: /, '');
    return { allowed: false, code: status, message };
  }

  const labelsOf = async (namespace: string) =>
    podSecurityLabels((await plane.must('GET', `/api/v1/namespaces/${namespace}`)).metadata);

  async function stop() {
    await serve.stop();
    await plane.stop();
  }

  return { within, admit, labelsOf, stop };
}
