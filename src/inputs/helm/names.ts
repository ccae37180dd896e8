// Apart from kind.ts, which loads the rest of this folder only when a chart is found.
export const CHART_FILE = 'Chart.yaml';

export const NO_HELM = {
  message: 'helm is not on PATH',
  help: 'install Helm 3 or 4 (https://helm.sh/docs/intro/install/, or "brew install helm"), or leave charts out with --exclude',
};
