import { posix } from 'node:path';
import { type FieldPath, valueAt } from '../k8s/field-path.js';
import { type Container, containersOf, isWindows, type PodSpec, type Volume, type WholeContainer } from '../k8s/pod.js';

/** A path of the node that one container mounts. */
export interface HostMount {
  container: Container;
  /** From the pod's root, as `volumeField` is. */
  containerField: FieldPath;
  volumeField: FieldPath;
  /** With the mount's subPath, as the manifest spells it. */
  written: string;
  /** The same path in its one canonical spelling. */
  path: string;
  type: string;
  isReadOnly: boolean;
}

/** On the node, /var/run is a link to /run. */
const canonical = (path: string): string =>
  posix
    .normalize(path)
    .replace(/(?<=.)\/$/, '')
    .replace(/^\/var(?=\/run(?:\/|$))/, '');

export const isForWindowsNodes = (spec: PodSpec): boolean =>
  isWindows(spec) || valueAt(spec, ['nodeSelector', 'kubernetes.io/os']) === 'windows';

/** The kubelet sets up no volume that no container mounts, so those are left out. */
export function hostMountsOf(
  spec: PodSpec,
  hostPathOf = (volume: Volume): Volume['hostPath'] => volume.hostPath,
): HostMount[] {
  const { volumes = [] } = spec;
  if (isForWindowsNodes(spec)) return [];
  return containersOf(spec).flatMap(({ container, path: containerField }) =>
    ((container as WholeContainer).volumeMounts ?? []).flatMap(({ name, readOnly, subPath }) => {
      const index = volumes.findIndex((volume) => volume.name === name);
      const { path, type = '' } = (volumes[index] && hostPathOf(volumes[index])) ?? {};
      if (typeof path !== 'string' || !path.startsWith('/')) return [];
      const written = typeof subPath === 'string' && subPath ? posix.join(path, subPath) : path;
      const volumeField = ['spec', 'volumes', index, ...(volumes[index]?.hostPath ? ['hostPath', 'path'] : [])];
      const isReadOnly = readOnly === true;
      return {
        container,
        containerField,
        volumeField,
        written,
        path: canonical(written),
        type: String(type),
        isReadOnly,
      };
    }),
  );
}
