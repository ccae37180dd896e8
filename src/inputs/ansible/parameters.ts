// The extra variables that the operator passes to Ansible for a resource.
import type { Manifest } from '../../core/manifest.js';
import { valueAt } from '../../k8s/field-path.js';
import { isRecord, type KubeObject, nameOf } from '../../k8s/object.js';
import { YamlError } from '../../yaml/errors.js';
import { MAX_ALIAS_EXPANSION } from '../../yaml/limits.js';
import { withLineFeeds } from '../../yaml/lines.js';
import { parseYaml } from '../../yaml/parse-yaml.js';
import type { Watch } from '../operands/watches.js';
import { childOf, mapValues } from './jinja/values.js';

type Fields = Record<string, unknown>;

/** Reads a CRD again, since the usual reading leaves its schemas out. */
export function schemaOf({ origin }: Manifest, version: string): unknown {
  const { result } = parseYaml(withLineFeeds(origin.document.text), { left: MAX_ALIAS_EXPANSION });
  const spec = result instanceof YamlError ? undefined : valueAt(result.value, [...origin.path, 'spec']);
  const versions = childOf(spec, 'versions');
  const own: unknown = Array.isArray(versions) ? versions.find((each) => childOf(each, 'name') === version) : undefined;
  return childOf(childOf(own, 'schema') ?? childOf(spec, 'validation'), 'openAPIV3Schema');
}

/** As the API server does it: a default is set only in a map that exists. */
function withDefaults(value: unknown, schema: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => withDefaults(item, childOf(schema, 'items')));
  const properties = childOf(schema, 'properties');
  if (!isRecord(value) || !isRecord(properties)) return value;
  const known = mapValues(properties, (own, key) => {
    const given = childOf(value, key);
    return given === null && childOf(own, 'nullable') ? null : withDefaults(given ?? childOf(own, 'default'), own);
  });
  return Object.fromEntries(Object.entries({ ...value, ...known }).filter(([, item]) => item !== undefined));
}

/** As operator-sdk does it, which does not split after a digit, and knows three abbreviations. */
export function snakeCase(key: string): string {
  return key
    .replace(/([a-z])(\d+)([a-z]\d+)/gi, '$1_$2_$3')
    .replace(/(HTTP|URL|IP)s/g, '$1S')
    .replace(/(?<=[^_])(?=HTTP|URL|IP)|(?<=(?:HTTP|URL|IP)S?)(?=[^S_])/g, '_')
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[^_])(?=[A-Z][a-z])|^(?=[A-Z])(?!HTTP|URL|IP)|[ -]/g, '_')
    .toLowerCase();
}

function inSnakeCase(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inSnakeCase);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [snakeCase(key), inSnakeCase(item)]));
}

/** The resource as the operator gets it. Without a sample it is the emptiest one. */
export function resourceFor(
  watch: Watch,
  sample: KubeObject | undefined,
  schema: unknown,
  namespace: string,
): KubeObject {
  const { group, version, kind } = watch;
  const name = (sample && nameOf(sample)) || 'example';
  const metadata = { ...sample?.metadata, name, namespace, uid: '00000000-0000-0000-0000-000000000000' };
  return withDefaults(
    { apiVersion: `${group}/${version}`, kind, metadata, spec: sample?.spec ?? {} },
    schema,
  ) as KubeObject;
}

export function parametersOf(watch: Watch, resource: KubeObject): Fields {
  const spec = isRecord(resource.spec) ? resource.spec : {};
  const key = `_${watch.group}_${watch.kind.toLowerCase()}`.replace(/[.-]/g, '_');
  const meta = { name: resource.metadata.name, namespace: resource.metadata.namespace };
  return {
    // Its name before operator-sdk 1.0.
    meta,
    ...(watch.snakeCaseParameters ? (inSnakeCase(spec) as Fields) : spec),
    ansible_operator_meta: meta,
    [key]: resource,
    [`${key}_spec`]: spec,
    ...watch.vars,
  };
}
