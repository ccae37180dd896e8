import { statedNamespace } from '../judge/as-written.js';
import { addBeside } from '../model/edit.js';
import { meetingPlace } from '../rules/rbac/missing-service-account.js';
import { accountObject } from './grant-objects.js';
import { forWorkload } from './remedy.js';
import { statedAccount } from './written.js';

export const forMissingAccount = forWorkload(function* ({ scene, workload }) {
  const namesakes = scene.manifests.filter(
    ({ object }) => object.kind === 'ServiceAccount' && object.metadata.name === workload.account,
  );
  // A second account would get the pod admitted without the first one's rights, and so hide that -n is all it takes.
  if (workload.isOperand || namesakes.some((account) => meetingPlace(scene, workload, account))) return;
  const account = accountObject(statedAccount(scene, workload), statedNamespace(scene, workload.manifest));
  const elsewhere = namesakes[0]?.object.metadata.namespace;
  yield {
    summary: `add the service account ${workload.account}`,
    edits: [addBeside(workload.manifest, account)],
    widensAccess: false,
    notes: elsewhere ? [`it has none of the rights of the account of that name in ${elsewhere}`] : [],
  };
});
