import type { Finding, Position } from './report.js';
import type { Unjudged } from './unjudged.js';

/** In the order in which they are reported. */
export const CHANGE_TYPES = [
  'install-added',
  'install-removed',
  'crd-refused',
  'crd-narrowed',
  'crd-undecided',
  'mode-added',
  'mode-removed',
  'verdict-changed',
  'permission-gained',
  'permission-lost',
  'workload-added',
  'workload-removed',
  'workload-changed',
  'scc-added',
  'scc-removed',
  'scc-changed',
  'renamed',
] as const;

export interface ChangedPermission {
  verbs: string[];
  group?: string;
  /** With its subresource, as a rule writes it. */
  resource?: string;
  name?: string;
  path?: string;
  /** `watched` stands for the namespaces that an admin has an operator watch. */
  reach: 'own' | 'watched' | 'named' | 'everywhere';
  namespace?: string;
}

/** Its position is in the old version for what is lost or removed, and otherwise in the new one. */
export interface Change extends Partial<Position> {
  type: (typeof CHANGE_TYPES)[number];
  /** Whether the change widens what the install may do. */
  grows: boolean;
  /** The account, workload, SCC, CRD or install mode that changes. */
  subject: string;
  /** What happens to the subject. */
  message: string;
  permission?: ChangedPermission;
  from?: string;
  to?: string;
  install: string;
  /** Each is set only if the change holds in some of those compared and not in others. */
  releases?: string[];
  installModes?: string[];
}

export interface DiffReport {
  schemaVersion: 1;
  /** False if some of either version could not be read, or rights that were not judged differ. */
  complete: boolean;
  grows: boolean;
  /** Whether OLM refuses a change to a CRD: on every cluster, or on one that holds a resource which no longer fits. */
  blocksUpgrade: boolean;
  old: string;
  new: string;
  releases: string[];
  changes: Change[];
  /** Findings on input whose rights could not be judged. */
  findings: Finding[];
  /** From both versions. `changed` marks an entry that may grant rights and differs between the two. */
  unjudged: (Unjudged & { changed?: true })[];
  assumptions: string[];
}
