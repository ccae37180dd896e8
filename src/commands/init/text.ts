import { listed } from '../../core/phrases.js';
import { DEFAULT_RELEASE } from '../../releases/names.js';
import { toYaml } from '../../yaml/write.js';
import type { Entry } from './entries.js';

const TYPE_WORDS: Record<string, string> = {
  manifests: 'Plain manifests',
  chart: 'A Helm chart',
  kustomization: 'A kustomization',
  bundle: 'An OLM bundle',
  deployers: 'What Argo CD or Flux installs, and all else in this folder',
};

const oneOrList = (items: readonly string[]): string | readonly string[] | undefined =>
  items.length > 1 ? items : items[0];

/** A line break in a file's name would end the comment. */
const comment = (text: string): string => `# ${text.replace(/[\p{Cc}\u2028\u2029]/gu, ' ')}`;

function linesOf({ type, paths, source, images, others }: Entry): string[] {
  const keys = Object.entries({ path: oneOrList(paths), source, image: oneOrList(images) });
  return [
    comment(type === undefined ? 'This could not be read; "sccout check" says why.' : `${TYPE_WORDS[type] ?? type}.`),
    ...toYaml([Object.fromEntries(keys.filter(([, value]) => value !== undefined))])
      .trimEnd()
      .split('\n'),
    ...(others.length > 0 ? [`  ${comment(`Found again on each run: ${listed(others, Infinity)}.`)}`] : []),
  ].map((line) => `  ${line}`);
}

export function configurationText(entries: readonly Entry[], exclude: readonly string[] = []): string {
  return `# Written by "sccout init". "sccout check" in this folder judges the installs below, and no others.
version: 1

# The releases to judge for.
# openshift: [${DEFAULT_RELEASE}]
${exclude.length > 0 ? `\n${toYaml({ exclude })}` : ''}
# Take out what you do not ship. Each install also takes flags as keys, such as namespace, values and operands.
installs:
${entries.map((entry) => linesOf(entry).join('\n')).join('\n\n')}

# Findings that you accept, each with its reason.
# ignore:
#   - rule: scc/no-fs-group
#     reason: the storage class sets the owner
`;
}
