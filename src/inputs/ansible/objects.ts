// Makes an operand of an object that a task applies, though parts of it are unknown.
import { grantsRights } from '../../core/contents.js';
import { decode } from '../../k8s/decode.js';
import { formatPath } from '../../k8s/field-path.js';
import { isRecord, type KubeObject } from '../../k8s/object.js';
import { SCC_KIND } from '../../k8s/scc.js';
import { templateOf, workloadKindOf } from '../../k8s/workload.js';
import { leavesOf } from '../parsing/rendered.js';
import { bearsOnVerdict, isIdentity } from './bearing.js';
import { causeIn, childOf, isUnknown, withStandIns } from './jinja/values.js';

/** The field without which the server would not create an object of the kind. */
const REQUIRED = new Map([
  [SCC_KIND, 'runAsUser'],
  ['RoleBinding', 'roleRef'],
  ['ClusterRoleBinding', 'roleRef'],
]);

/** The module patches an object that exists, so a definition may be only a part of one. */
export function isPatch(object: KubeObject): boolean {
  const { apiVersion: _apiVersion, kind, metadata: _metadata, ...body } = object;
  if (REQUIRED.has(kind)) return !(REQUIRED.get(kind)! in body);
  if (!workloadKindOf(object)) return Object.keys(body).length === 0 && !['ServiceAccount', 'Namespace'].includes(kind);
  const containers: unknown = templateOf(object)?.spec.containers;
  if (Array.isArray(containers)) return containers.some((each) => childOf(each, 'image') === undefined);
  return !unknownField({ ...body, apiVersion: object.apiVersion, kind, metadata: { name: '' } });
}

function unknownField(object: KubeObject): string | undefined {
  const bears = (keys: string[]): boolean => {
    if (grantsRights(object)) return !['labels', 'annotations'].includes(keys[1]!);
    // A pod asks for its account by name.
    if (object.kind === 'ServiceAccount' && keys.join('.') === 'metadata.name') return true;
    return workloadKindOf(object) ? bearsOnVerdict(keys) : isIdentity(keys);
  };
  for (const { path, value } of leavesOf(object)) {
    const cause = causeIn(value) ?? causeIn(path);
    if (cause && bears(path.filter((step) => typeof step === 'string'))) return cause;
  }
  return undefined;
}

/** What is wholly unknown is left out, since it may be of any type. A name has to be there, and an image must be real. */
export function withoutUnknowns(value: unknown): unknown {
  if (typeof value === 'string') return withStandIns(value);
  if (Array.isArray(value)) return value.filter((item) => !isUnknown(item)).map(withoutUnknowns);
  if (!isRecord(value)) return value;
  const known = Object.entries(value).filter(
    ([key, item]) => key === 'name' || !(key === 'image' ? causeIn(item) : isUnknown(item)),
  );
  return Object.fromEntries(known.map(([key, item]) => [withStandIns(key), withoutUnknowns(item)]));
}

/** Why an object gets no verdict. A wrong type may be due to sccout's rendering, since Ansible converts types in many ways. */
export function flawOf(rendered: KubeObject, known: KubeObject): string | undefined {
  const [wrong] = decode(known).wrongTypes;
  return unknownField(rendered) ?? (wrong && `${formatPath(wrong.path)} is not ${wrong.expected} once it is filled in`);
}
