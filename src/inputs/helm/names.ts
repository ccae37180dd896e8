import { posix } from 'node:path';

// Apart from kind.ts, which loads the rest of this folder only when a chart is found.
export const CHART_FILE = 'Chart.yaml';

export const NO_HELM = {
  message: 'helm is not on PATH',
  help: 'install Helm 3 or 4 (https://helm.sh/docs/intro/install/, or "brew install helm"), or leave charts out with --exclude',
};

export const OCI_SCHEME = 'oci://';
export const isOciReference = (path: string): boolean => path.startsWith(OCI_SCHEME);

/** A chart's file as reports name it. Joining paths would take a slash from the scheme of a reference. */
export function fileIn(location: string, ...path: string[]): string {
  return isOciReference(location) ? [location, ...path].join('/') : posix.join(location, ...path);
}
