import { posix } from 'node:path';
import { OTHER_NAMESPACE } from '../../../core/install.js';
import { shellWord } from '../../../core/phrases.js';
import { STDIN_NAME } from '../../../host/paths.js';
import { releaseOf } from '../../../releases/release.js';
import { selfAndSubcharts, templateTextOf } from '../chart.js';
import type { Rendered } from '../trace.js';
import { type Draft, type Job, usersValues } from './draft.js';
import { hasPostRenderer, SCRIPT_FILE } from './post-renderer.js';

const ASSIGNMENT = /((?:\\.|[^\\=,])+)=(\{[^}]*\}|(?:\\.|[^\\,])*)/gs;

/** Without its dot, Helm takes `charts/app` for a chart in a repository, and `-x` for a flag. */
const pathWord = (path: string): string => shellWord(/^(?:\/|\.\.?(?:\/|$))/.test(path) ? path : `./${path}`);

/** Helm reads `-f` as a line of CSV, and takes what precedes a colon for the scheme of a URL. */
function helmValuesWord(name: string): string {
  const path = /^[^/]*:/.test(name) ? `./${name}` : name;
  return shellWord(/[",]/.test(path) ? `"${path.replaceAll('"', '""')}"` : path);
}

/** Any value but a switch may be secret, and is left to a variable of the shell. */
function setFlags(entries: readonly string[]): string[] {
  return entries
    .flatMap((entry) => [...entry.matchAll(ASSIGNMENT)])
    .map(([whole, key = '', value = '']) =>
      /^(?:true|false|null|)$/.test(value)
        ? `--set ${shellWord(whole)}`
        : `--set ${shellWord(`${key}=`)}"\${SET_${key.toUpperCase().replaceAll(/\W/g, '_')}:?}"`,
    );
}

/** `helm template` has no cluster to ask, so it is told of the APIs that the chart asks about. */
function capabilityFlags({ chart }: Job, { request: { release }, output }: Rendered): string[] {
  const text = templateTextOf(selfAndSubcharts(chart));
  const asked = [...output.served].filter((api) => api.includes('/') && text.includes(`"${api}"`));
  return [
    `--kube-version 1.${releaseOf(release).kubernetesMinor}.0`,
    ...(asked.length > 0 ? [`--api-versions ${asked.join(',')}`] : []),
  ];
}

/** The command that installs the chart with its fixes, and the one that checks just that. */
export function commandsFor(job: Job, { files, rendered }: Draft): string[] {
  const { chart, requests, layout, isHelm3 } = job;
  const isPatched = hasPostRenderer(files, layout.postRenderer);
  if (!isPatched && !files.has(layout.values)) return [];
  const request = requests.findLast(({ namespace }) => namespace !== OTHER_NAMESPACE) ?? requests[0]!;
  const names = [
    ...usersValues(request, layout).map(({ name }) => name),
    ...(files.has(layout.values) ? [layout.values] : []),
  ];
  const namespace = `-n ${shellWord(request.namespace)}`;
  const values = (word: (name: string) => string): string[] => [
    ...names.map((name) => `-f ${name === STDIN_NAME ? '-' : word(name)}`),
    ...setFlags(request.set),
  ];
  const [name, location] = [shellWord(request.name), pathWord(chart.location)];
  const releases = `--openshift ${[...new Set(requests.map(({ release }) => release))].join(',')}`;
  const renderer = isHelm3
    ? pathWord(posix.join(layout.postRenderer, SCRIPT_FILE))
    : posix.basename(layout.postRenderer);
  const helm = (verb: string): string =>
    [
      ...(isPatched && !isHelm3 ? [`HELM_PLUGINS=${pathWord(posix.dirname(layout.postRenderer))}`] : []),
      `helm ${verb} ${name} ${location} ${namespace}`,
      ...values(helmValuesWord),
      ...(isPatched ? [`--post-renderer ${renderer}`] : []),
    ].join(' ');
  const check = isPatched
    ? [
        helm('template'),
        '--include-crds',
        ...capabilityFlags(job, rendered[requests.indexOf(request)]!),
        '| sccout check -',
        namespace,
      ]
    : [
        `sccout check ${location} --name ${name} ${namespace}`,
        ...values(shellWord),
        ...(request.allowNetwork ? ['--allow-network'] : []),
      ];
  // Helm wants every dependency in charts/, even one that is switched off.
  const isBuilt = !chart.folder || chart.dependencies.every((each) => each.chart && chart.bundled.includes(each.chart));
  return [
    ...(isBuilt ? [] : [`helm dependency build ${location}`]),
    helm('upgrade --install'),
    [...check, releases].join(' '),
  ];
}
