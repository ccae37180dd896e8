import { type AddOnKind, addOnKindOf, EACH, workloadKindOf } from './workload.js';

/** A kind of custom resource that holds pod templates. */
export interface ConfiguredKind {
  /** Its API group, without a version. */
  group: string;
  kind: string;
  /** The path to its pod template or pod spec, or several, such as `spec.workers[*].template`. */
  template: string | readonly string[];
}

const GROUP = /^[a-z\d-]+(?:\.[a-z\d-]+)+$/;
const KIND = /^[A-Z][A-Za-z\d]*$/;
const PATH = /^[\w-]+(?:\.[\w-]+|\.\*|\[\*\])*$/;

/** Nothing says who creates its pods, so this stands for a controller that may use no SCC of its own. */
const CONTROLLER = 'unknown/controller';

/** What is wrong with the entry at `index`, and in which of its keys. */
export function kindFault(
  kinds: readonly ConfiguredKind[],
  index: number,
): { key: string; message: string } | undefined {
  const { group, kind, template } = kinds[index] ?? {};
  const paths = [template].flat();
  if (typeof group !== 'string' || !GROUP.test(group))
    return {
      key: 'group',
      message: 'group must be the API group of a custom resource, without a version, such as example.com',
    };
  if (typeof kind !== 'string' || !KIND.test(kind))
    return { key: 'kind', message: 'kind must be written as in a manifest, such as Worker' };
  if (paths.length === 0 || !paths.every((path) => typeof path === 'string' && PATH.test(path)))
    return {
      key: 'template',
      message: 'template must be the path to a pod template, such as spec.template or spec.workers[*].template',
    };
  const type = { apiVersion: `${group}/`, kind };
  if (workloadKindOf(type) ?? addOnKindOf(type))
    return { key: 'kind', message: `the pods of ${kind} in ${group} are judged already` };
  if (kinds.findIndex((other) => other.group === group && other.kind === kind) < index)
    return { key: 'kind', message: `${kind} in ${group} is listed twice; give template a list of paths` };
  return undefined;
}

export function rowOf({ group, kind, template }: ConfiguredKind): AddOnKind {
  const [first = [], ...others] = [...new Set([template].flat())].map((path) =>
    path.replaceAll('[*]', `.${EACH}`).split('.'),
  );
  return {
    kind,
    groups: [group],
    resource: '',
    template: first,
    otherTemplates: others,
    controller: CONTROLLER,
    addOn: 'configured',
  };
}
