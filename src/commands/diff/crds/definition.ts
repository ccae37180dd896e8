import { type Manifest, type SourceDocument } from '../../../core/manifest.js';
import { memoize } from '../../../core/collections.js';
import { type FieldPath, valueAt } from '../../../k8s/field-path.js';
import { isRecord } from '../../../k8s/object.js';
import { YamlError } from '../../../yaml/errors.js';
import { MAX_ALIAS_EXPANSION } from '../../../yaml/limits.js';
import { withLineFeeds } from '../../../yaml/lines.js';
import { parseYaml } from '../../../yaml/parse-yaml.js';

export type Schema = Record<string, unknown>;

export interface CrdVersion {
  name: string;
  served: boolean;
  storage: boolean;
  /** Where the CRD lists it. */
  path: FieldPath;
  schema: Schema;
  schemaPath: FieldPath;
}

/** Reading left the schemas out, so the document is parsed again. */
const wholeValueOf = memoize(({ text }: SourceDocument): unknown => {
  const { result } = parseYaml(withLineFeeds(text), { left: MAX_ALIAS_EXPANSION });
  return result instanceof YamlError ? undefined : result.value;
});

/** The versions of a CRD of either API version, with their schemas. None if the schemas cannot be read. */
export function versionsOf({ origin }: Manifest): CrdVersion[] | undefined {
  const crd = valueAt(wholeValueOf(origin.document), origin.path);
  if (!isRecord(crd)) return undefined;
  const listed = valueAt(crd, ['spec', 'versions']);
  const entries: { entry: unknown; path: FieldPath }[] =
    Array.isArray(listed) && listed.length > 0
      ? listed.map((entry: unknown, index) => ({ entry, path: ['spec', 'versions', index] }))
      : [
          {
            entry: { name: valueAt(crd, ['spec', 'version']), served: true, storage: true },
            path: ['spec', 'version'],
          },
        ];
  return entries.flatMap(({ entry, path }) => {
    if (!isRecord(entry) || typeof entry.name !== 'string') return [];
    const schemaPath = [...(entry.schema ? [...path, 'schema'] : ['spec', 'validation']), 'openAPIV3Schema'];
    const schema = valueAt(crd, schemaPath);
    const [served, storage] = [entry.served === true, entry.storage === true];
    return { name: entry.name, served, storage, path, schema: isRecord(schema) ? schema : {}, schemaPath };
  });
}

const STAGES = ['alpha', 'beta', undefined];

/** Kubernetes' order of versions, the least stable first: `v1alpha1`, `v2alpha1`, `v1beta1`, `v1`. */
export function byStability({ name: a }: CrdVersion, { name: b }: CrdVersion): number {
  const rankOf = (name: string): number[] => {
    const [, major, stage, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(name) ?? [];
    return major === undefined ? [-1, 0, 0] : [STAGES.indexOf(stage), Number(major), Number(minor)];
  };
  const other = rankOf(b);
  return (
    rankOf(a)
      .map((rank, index) => rank - other[index]!)
      .find(Boolean) ?? (a < b ? 1 : -1)
  );
}
