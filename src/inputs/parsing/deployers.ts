// Tells whether an input has deployers in it. Every run loads this.
import { decode } from '../../host/file-text.js';
import type { KubeObject } from '../../k8s/object.js';

const GROUPS = ['argoproj.io/v', '.toolkit.fluxcd.io/v'];
const KINDS = ['Application', 'ApplicationSet', 'HelmRelease', 'Kustomization'];
const KIND = new RegExp(String.raw`\bkind["']?\s*:\s*["']?(?:${KINDS.join('|')})\b`);

export const isDeployer = ({ apiVersion, kind }: KubeObject): boolean =>
  KINDS.includes(kind) && GROUPS.some((group) => apiVersion.includes(group));

export function mentionsDeployer(content: string | Buffer): boolean {
  if (!GROUPS.some((group) => content.includes(group))) return false;
  return KIND.test(typeof content === 'string' ? content : decode(content));
}
