import { groupBy } from '../../../core/collections.js';
import { placeOf } from '../../../core/manifest.js';
import { valueAt } from '../../../k8s/field-path.js';
import { refOf, titleOf } from '../../../k8s/object.js';
import { SCC_API_VERSION, SCC_KIND } from '../../../k8s/scc.js';
import { kubernetesApiOf } from '../../../releases/resources.js';
import { isJudged } from '../../../simulate/expand.js';
import { type Context, pattern } from '../../logs/context.js';
import { type LogMessage, WEIGHTS } from '../../logs/log-message.js';
import type { Rule } from '../../rule.js';
import { helpWithoutRelease } from '../api-version/advice.js';
import { isBuiltIn } from '../api-version/unserved.js';

const KIND_IN_VERSION = pattern(
  String.raw`^"(\w+?)" in (?:version|group) "((?:[a-z\d.-]+/)?v\d(?:(?:alpha|beta)\d+)?|[a-z\d.-]+)`,
);

/** Old clients write `<group>/, Kind=<kind>`. */
function oldKindAndGroup(context: Context): (string | undefined)[] {
  const [, group, kind] = /^ ?([a-z\d.-]*)\/\w*, ?Kind=(\w+)/.exec(context.words(context.end, context.end + 160)) ?? [];
  return [kind, group || 'the core group'];
}

const noMatches: LogMessage = {
  phrases: ['no matches for kind', 'no matches for'],
  read(context, phrase) {
    const [kind, version] = phrase.endsWith('kind') ? context.take(KIND_IN_VERSION) : oldKindAndGroup(context);
    if (!kind || !version) return undefined;
    const common = { subject: kind, weight: WEIGHTS.cause };
    if (kind === SCC_KIND && !SCC_API_VERSION.startsWith(version)) {
      return {
        ...common,
        rule: 'scc/invalid',
        message: `OpenShift 4 serves no ${SCC_KIND} in ${version}`,
        help: `write apiVersion: ${SCC_API_VERSION}`,
      };
    }
    const written = kubernetesApiOf({ apiVersion: version, kind });
    const message = `the cluster does not serve the kind ${kind} in ${version}`;
    if (written) return { ...common, rule: 'input/api-version', message, help: helpWithoutRelease(written) };
    const help = version.includes('openshift.io')
      ? 'only OpenShift has this kind: on other clusters, look for its API group first and do without it'
      : 'install its CustomResourceDefinition first, or use an apiVersion that this cluster serves';
    return { ...common, severity: 'error', message, help };
  },
};

export const unknownKind: Rule<'input/unknown-kind'> = {
  id: 'input/unknown-kind',
  level: 'warning',
  summary: 'A write could not be judged, because the input does not define its kind or that of its owner.',
  *check({ refused }) {
    const undecided = [...refused].flatMap(
      ([
        manifest,
        {
          trace: { refusal },
        },
      ]) => {
        const path =
          refusal?.type === 'unknown-owner-kind'
            ? refusal.path
            : refusal?.type === 'unknown-kind' && !isJudged(manifest.object) && !isBuiltIn(manifest.object) && ['kind'];
        if (!path) return [];
        const kind = `${String(valueAt(manifest.object, path))} in ${String(valueAt(manifest.object, path.with(-1, 'apiVersion')))}`;
        return { kind, place: placeOf(manifest, path), object: refOf(manifest.object) };
      },
    );
    for (const [kind, [first, ...others]] of groupBy(undecided, (entry) => entry.kind)) {
      if (!first) continue;
      yield {
        title: `writing ${titleOf(first.object)} was not judged`,
        label: `neither the release nor the input defines ${kind}`,
        help: 'add its CustomResourceDefinition to the input, or correct the apiVersion',
        subject: kind,
        place: first.place,
        related: others.map(({ place, object }) => ({ place, message: `nor was ${titleOf(object)}` })),
        object: first.object,
      };
    }
  },
  logs: [noMatches],
};
