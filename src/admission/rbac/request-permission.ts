import { isNamespace } from '../../k8s/namespace.js';
import { forbidden, type Refusal, type Submission } from '../submission.js';
import { quote } from '../wording.js';
import { denialText, isAllowed } from './authorize.js';
import { fullResource, type Permission, questionOf } from './matching.js';

export function authorizeRequest(submission: Submission): Refusal | undefined {
  const { state, user, subresource, object, oldObject } = submission;
  const { group, resource } = submission.resource;
  if (resource === 'pods' && state.podControllers.has(user.username) && !oldObject && !subresource) return undefined;
  // The authorizer sees only the URL, which names the object unless it is being created.
  const name = oldObject || subresource ? object.metadata.name : undefined;
  // A Namespace's URL also reads as being inside that namespace.
  const namespace = isNamespace(object) ? name : submission.namespace;
  const permission: Permission = {
    verb: oldObject ? 'update' : 'create',
    group,
    resource,
    subresource,
    namespace,
    name,
  };
  const question = questionOf(user, permission);
  if (isAllowed(state.rbac, question)) return undefined;

  const scope = namespace ? `in the namespace ${quote(namespace)}` : 'at the cluster scope';
  const why = denialText(state.rbac, question);
  const action = `${permission.verb} resource ${quote(fullResource(permission))} in API group ${quote(group)}`;
  const reason = `User ${quote(user.username)} cannot ${action} ${scope}${why && `: ${why}`}`;
  return forbidden(submission, reason, { type: 'permission', neededFor: 'request', permission, path: [] }, name ?? '');
}
