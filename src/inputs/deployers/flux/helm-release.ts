import { hash } from 'node:crypto';
import type { ChartSource, DeployContext, DeployedInstall } from '../../../core/deployed.js';
import { nameOf } from '../../../k8s/object.js';
import { chartOf } from './chart.js';
import { commonMetadataOf, commonOf, overlayOf } from './common.js';
import type { Part } from './fields.js';
import { namespaceOf } from './references.js';
import { valuesOf } from './values.js';

const LONGEST_RELEASE_NAME = 53;

function releaseNameOf(spec: Part): string {
  const name =
    spec.text('releaseName') ?? [spec.text('targetNamespace'), nameOf(spec.manifest.object)].filter(Boolean).join('-');
  return name.length > LONGEST_RELEASE_NAME ? `${name.slice(0, 40)}-${hash('sha256', name).slice(0, 12)}` : name;
}

function sourcesOf(spec: Part, context: DeployContext): Pick<DeployedInstall, 'sources' | 'lacksValues'> {
  const found = chartOf(spec, context);
  if ('reason' in found) return { sources: [found] };
  const { layers, doubts } = valuesOf(spec, context);
  const crds = spec.text('install', 'crds');
  const chart: ChartSource = {
    ...found,
    type: 'chart',
    at: spec.place,
    releaseName: releaseNameOf(spec),
    values: [...found.values, ...layers],
    skipsCrds: crds ? crds === 'Skip' : spec.isOn('install', 'skipCRDs'),
    postRenderers: [
      ...spec.items('postRenderers').flatMap((each) => overlayOf(each.at('kustomize'))),
      ...overlayOf(spec.at('commonMetadata'), commonMetadataOf(spec)),
    ],
  };
  return { sources: [chart, ...doubts], lacksValues: doubts.length > 0 };
}

export function helmReleaseInstall(spec: Part, context: DeployContext): DeployedInstall {
  const target = spec.text('targetNamespace');
  return {
    ...commonOf(spec, 'helm-controller', context),
    namespace: target ?? namespaceOf(spec),
    ...(target && spec.isOn('install', 'createNamespace') && { createsNamespace: {} }),
    ...sourcesOf(spec, context),
  };
}
