import { unique } from '../../../core/collections.js';
import type { Manifest } from '../../../core/manifest.js';
import { readText } from '../../../host/file-text.js';
import { childOf } from '../../../inputs/ansible/jinja/values.js';
import type { Surroundings } from '../../../inputs/ansible/lookups.js';
import { schemaOf } from '../../../inputs/ansible/parameters.js';
import { listOf } from '../../../inputs/ansible/task.js';
import type { Project } from '../../../inputs/discovery/project.js';
import { ShippedObjects } from '../../../inputs/operands/shipped.js';
import { valueAt } from '../../../k8s/field-path.js';
import { templateOf } from '../../../k8s/workload.js';
import { kindsDefinedBy } from '../../../simulate/own-kinds.js';
import type { Judgement } from '../judgement.js';
import type { RunWatch } from './reconciled-kinds.js';

/** Operators probe for these too, though sccout knows no kind in them. */
const OTHER_GROUPS = ['operator.openshift.io', 'authorization.openshift.io', 'packages.operators.coreos.com'];

/** The sample is taken to be in the operator's namespace, which is then the one that it watches. */
const OWN_NAMESPACE = new Set<unknown>(['metadata.namespace', "metadata.annotations['olm.targetNamespaces']"]);

async function dockerfileWords(project: Project): Promise<Set<string>> {
  const texts = await Promise.all(
    project.named(/dockerfile|containerfile/i).map(({ name, path }) => readText(name, path)),
  );
  return new Set(texts.flatMap((text) => (typeof text === 'string' ? text.split(/\W+/) : [])));
}

/** The environment is the one that the operator's pod is given. What else may set a variable leaves it unknown. */
export async function surroundingsOf(
  { workload }: RunWatch,
  judgement: Judgement,
  project: Project,
): Promise<(namespace: string) => Surroundings> {
  const inImage = await project.once(dockerfileWords);
  const containers = templateOf(workload.manifest.object)?.spec.containers ?? [];
  const variables = containers.flatMap((container) => listOf(childOf(container, 'env')));
  const isOpen = containers.some((container) => childOf(container, 'envFrom'));
  const { resources } = judgement.distinctSimulations.at(-1)!.release;
  const apiGroups = unique([...[...resources.values()].map(({ group }) => group), ...OTHER_GROUPS]);
  return (namespace) => ({
    apiGroups,
    env(name) {
      const entry = variables.findLast((each) => childOf(each, 'name') === name);
      if (!entry)
        return isOpen || inImage.has(name) || /^(?:HOME|HOSTNAME|PATH|KUBERNETES_\w+)$/.test(name) ? undefined : '';
      if (OWN_NAMESPACE.has(valueAt(entry, ['valueFrom', 'fieldRef', 'fieldPath']))) return namespace;
      const value = childOf(entry, 'value') ?? '';
      return typeof value === 'string' && !value.includes('$(') && !childOf(entry, 'valueFrom') ? value : undefined;
    },
  });
}

/** From the install's own CRD, or else the project's. */
export async function schemaFor({ watch }: RunWatch, judgement: Judgement, project: Project): Promise<unknown> {
  const defines = ({ object }: Manifest): boolean =>
    kindsDefinedBy(object).some(({ group, kind }) => group === watch.group && kind === watch.kind);
  const definition =
    judgement.expanded.manifests.find(defines) ??
    (await (await project.once(ShippedObjects.of)).written('CustomResourceDefinition')).find(defines);
  return definition && schemaOf(definition, watch.version);
}
