import { valueAt } from '../../../k8s/field-path.js';
import { hasForm, nameOf, SUBDOMAIN } from '../../../k8s/object.js';
import { type Csv, supportedModes } from '../../../simulate/olm/csv.js';
import { isPlaceholder, tolerantVersion } from '../versions.js';
import { type CsvFault, entriesAt, STAYS_PENDING } from './fault.js';

const NOT_CREATED = 'OLM cannot create the CSV';
const MAX_ANNOTATION_BYTES = 256 * 1024;

export function* csvFieldFaults(csv: Csv): Generator<CsvFault> {
  const name = nameOf(csv);
  if (name && !isPlaceholder(name) && !hasForm(name, SUBDOMAIN)) {
    const help = 'use only lower-case letters, digits, "-" and "."';
    yield { title: NOT_CREATED, label: `${name} is no valid name`, help, path: ['metadata', 'name'] };
  }
  const annotationBytes = Object.entries(csv.metadata.annotations ?? {}).reduce(
    (bytes, [key, value]) => bytes + Buffer.byteLength(key) + Buffer.byteLength(value),
    0,
  );
  if (annotationBytes > MAX_ANNOTATION_BYTES) {
    const label = `its annotations take ${Math.ceil(annotationBytes / 1024)} KiB, and the server allows 256`;
    yield { title: NOT_CREATED, label, help: 'shorten alm-examples', path: ['metadata', 'annotations'] };
  }
  const version = valueAt(csv, ['spec', 'version']);
  // A version without a digit is the name of a branch, which a release replaces.
  if (typeof version === 'string' && /\d/.test(version) && !isPlaceholder(version) && !tolerantVersion(version)) {
    const label = `${version} is no semantic version`;
    yield { title: NOT_CREATED, label, help: 'write it like 1.2.3', path: ['spec', 'version'] };
  }
  const oldest = csv.spec?.minKubeVersion;
  if (
    typeof oldest === 'string' &&
    oldest !== '' &&
    !isPlaceholder(oldest) &&
    !/^v?\d+\.\d+\.\d+(?:[-+].*)?$/.test(oldest)
  ) {
    const label = 'OLM cannot parse a minKubeVersion without three numbers';
    yield { title: STAYS_PENDING, label, help: 'write it like 1.25.0', path: ['spec', 'minKubeVersion'] };
  }
  const strategy = ['spec', 'install', 'strategy'];
  if (valueAt(csv, strategy) !== 'deployment')
    yield { label: 'OLM knows only the strategy deployment', help: 'set strategy: deployment', path: strategy };

  const modes = ['spec', 'installModes'];
  if (supportedModes(csv).length === 0)
    yield { label: 'it supports no install mode', help: 'mark one as supported under spec.installModes', path: modes };
  const seen = new Set<unknown>();
  for (const { entry, path } of entriesAt(csv, modes))
    if (seen.size === seen.add(entry.type).size)
      yield { label: `${String(entry.type)} is listed twice`, help: 'keep one entry for each install mode', path };
}
