import { join } from 'node:path';
import type { DeployContext, DeployedInstall, FolderSource, UnknownSource } from '../../../core/deployed.js';
import { statsOf } from '../../../host/paths.js';
import { commonMetadataOf, commonOf, overlayOf } from './common.js';
import type { Part } from './fields.js';
import { postBuildOf } from './post-build.js';
import { packedBy } from './source-ignore.js';
import { locate } from './sources.js';

function folderOf(spec: Part, context: DeployContext): FolderSource | UnknownSource {
  const found = locate(spec.at('sourceRef'), spec.text('path') ?? '', context);
  if (found.type === 'unknown') return found;
  const components = spec
    .items('components')
    .flatMap((each) => each.text() ?? [])
    .filter((each) => !spec.isOn('ignoreMissingComponents') || statsOf(join(found.path, each)));
  const [overlay] = overlayOf(spec, {
    namespace: spec.text('targetNamespace'),
    namePrefix: spec.text('namePrefix'),
    nameSuffix: spec.text('nameSuffix'),
    components,
    ...commonMetadataOf(spec),
  });
  return {
    type: 'folder',
    path: found.path,
    recurse: true,
    generates: { takes: packedBy(found, context.root) },
    overlay,
    postBuild: postBuildOf(spec.at('postBuild'), context),
  };
}

export function kustomizationInstall(spec: Part, context: DeployContext): DeployedInstall {
  return {
    ...commonOf(spec, 'kustomize-controller', context),
    namespace: spec.text('targetNamespace'),
    sources: [folderOf(spec, context)],
  };
}
