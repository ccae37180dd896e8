import { unique } from '../../core/collections.js';
import { listed } from '../../core/phrases.js';
import type { Report } from '../../core/report.js';
import { nameOfPath } from '../../host/paths.js';
import { MAY_ENFORCE_POD_SECURITY, RECORDED_RELEASES, releasesInWords } from '../../releases/names.js';
import type { RunOptions } from '../options/options.js';
import { narrowedPaths, type Target } from '../options/targets.js';

/** Any other key may change what an audit sees or how it ends. */
const HARMLESS_TO_AUDITS = new Set([
  '$schema',
  'version',
  'id',
  'path',
  'format',
  'verbose',
  'strict',
  'image',
  'pull',
  'allow-network',
  'as',
  'as-group',
  'kinds',
]);

function configurationSentences({
  configuredIn: file,
  found,
  forRights,
  allowNetwork,
  pull,
}: RunOptions): (string | false)[] {
  if (file === undefined) return [];
  const keys = found?.keys ?? [];
  const bearing = forRights ? keys.filter((key) => !HARMLESS_TO_AUDITS.has(key)) : [];
  const isUnheeded: Record<string, boolean | undefined> = {
    'allow-network': !allowNetwork,
    pull: !pull && !forRights,
    as: forRights,
    'as-group': forRights,
    kinds: forRights,
  };
  const unheeded = keys.filter((key) => isUnheeded[key]);
  return [
    `Settings were read from ${file}.`,
    bearing.length > 0 &&
      `That file was found, not named, and can hide rights through its ${listed(bearing, Infinity)}; --no-config audits without it.`,
    unheeded.length > 0 &&
      `Its ${listed(unheeded)} had no effect: ${unheeded.includes('kinds') ? '' : 'give the flag, or '}name the file with --config.`,
  ];
}

/** `parametersTaken` has the targets that held an install. */
export function assumptionsOf(
  options: RunOptions,
  { releases, installs }: Report,
  parametersTaken: ReadonlyMap<Target, ReadonlySet<string>>,
): string[] {
  const unrecorded = releases.filter((release) => !RECORDED_RELEASES.includes(release));
  const targets = [...parametersTaken];
  const used = targets.flatMap(([target, taken]) => [...taken].filter((name) => name in (target.options.params ?? {})));
  const given = unique(targets.flatMap(([target]) => Object.keys(target.options.params ?? {})));
  const unused = given.filter((name) => !used.includes(name));
  const hasValues = targets.some(
    ([
      {
        options: { values = [], set = [] },
      },
    ]) => values.length + set.length > 0,
  );
  const narrowed = narrowedPaths(options).map((path) => `"${nameOfPath(path)}"`);
  const existing = unique([options, ...targets.map(([target]) => target.options)].flatMap((each) => each.with ?? []));
  return [
    ...configurationSentences(options),
    ...(options.loadedCluster?.assumptions ?? []),
    existing.length > 0 && `Taken to be in the cluster already, and not judged: ${listed(existing.map(nameOfPath))}.`,
    ...narrowedPaths({ ...options, paths: existing }).map(
      (path) => `Under "${nameOfPath(path)}", only the listed installs count.`,
    ),
    narrowed.length > 0 && `Under ${listed(narrowed)}, only the listed installs were judged.`,
    unrecorded.length > 0 &&
      `The rules of OpenShift ${releasesInWords(unrecorded, 8)} come from its source code, not from recorded answers.`,
    ...releases
      .filter((release) => MAY_ENFORCE_POD_SECURITY.includes(release))
      .map((release) => `OpenShift ${release} may enforce Pod Security by default; it was judged as if it did not.`),
    unused.length > 0 && `Nothing takes the parameter ${listed(unused)}, so it had no effect.`,
    hasValues &&
      !installs.some(({ type }) => type === 'chart') &&
      'There is no chart, so the Helm values had no effect.',
  ].filter((assumption) => assumption !== false);
}
