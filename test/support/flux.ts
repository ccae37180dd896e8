import { chartFiles, checkHere, deploymentText, enterFolderWith } from './programs.js';

export const HOME = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };

const maker =
  (apiVersion: string, kind: string, defaults = {}, home = 'flux-system') =>
  (spec = {}, name = 'app', namespace = home) => ({
    apiVersion,
    kind,
    metadata: { name, namespace },
    spec: { ...defaults, ...spec },
  });

export const kustomization = maker('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', {
  sourceRef: HOME,
  path: './apps',
});
export const helmRelease = maker(
  'helm.toolkit.fluxcd.io/v2',
  'HelmRelease',
  { chart: { spec: { chart: './chart', sourceRef: HOME } } },
  'team',
);
export const artifactGenerator = maker('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', {
  sources: [{ alias: 'repo', ...HOME }],
});
export const source = (kind: string, spec = {}, name = 'other', namespace = 'flux-system') =>
  maker('source.toolkit.fluxcd.io/v1', kind)(spec, name, namespace);

export const holder = (kind: string, name: string, namespace: string, fields = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace },
  ...fields,
});

/** Its pod is named after the release and the values `a`, `b` and `c`, and runs as the value `uid`. */
export const CHART = chartFiles('chart', 'app', {
  'values.yaml': 'a: own\nb: own\nc: {d: own}',
  'templates/app.yaml': deploymentText(
    '{{ .Release.Name }}-{{ .Values.a }}-{{ .Values.b | default "none" }}-{{ .Values.c.d }}',
    '{{- with .Values.uid }}',
    'securityContext: {runAsUser: {{ . }}}',
    '{{- end }}',
  ),
});

export async function checkRepository(files: Record<string, string>, options = {}) {
  enterFolderWith({ '.git/HEAD': '', ...files });
  const report = await checkHere(options);
  return {
    ...report,
    pods: report.workloads.map(({ namespace, name, scc }) => `${namespace}/${name} ${scc ?? 'refused'}`).sort(),
    reasons: report.unjudged.map(({ reason }) => reason),
  };
}
