import { join } from 'node:path';
import { audit, check } from '../../src/index.js';
import { folderWith } from './files.js';
import { csv, yamlOf } from './manifests.js';

type Files = Record<string, unknown>;

export const object = (kind: string, apiVersion = 'v1', fields = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'app' },
  ...fields,
});

/** A sound bundle with these files laid over it. A file is text, or objects to write as YAML; `null` leaves it out. */
export function bundleWith(files: Files) {
  const annotations = { 'operators.operatorframework.io.bundle.mediatype.v1': 'registry+v1' };
  const all = { 'metadata/annotations.yaml': { annotations }, 'manifests/csv.yaml': csv(), ...files };
  const texts = Object.entries(all)
    .filter(([, content]) => content !== null)
    .map(([name, content]) => [`bundle/${name}`, typeof content === 'string' ? content : yamlOf(...[content].flat())]);
  return join(folderWith(Object.fromEntries(texts)), 'bundle');
}

export const checkBundle = (files: Files, options = {}) => check({ paths: [bundleWith(files)], ...options });
export const auditBundle = (files: Files, options = {}) => audit({ paths: [bundleWith(files)], ...options });

/** What one rule finds in a bundle, as `error manifests/job.yaml:2 <label>`. */
export const findingsBy =
  (id: string) =>
  async (files: Files, options = {}) =>
    (await checkBundle(files, options)).findings
      .filter(({ rule }) => rule === id)
      .map(({ severity, file, line, label }) => `${severity} ${file.split('/bundle/').at(-1)}:${line} ${label}`);
