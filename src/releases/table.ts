import { isRecord } from '../k8s/object.js';
import type { LabelSelector } from '../k8s/rbac.js';
import { DEFAULT_RELEASE } from './names.js';
import base from './tables/base.json' with { type: 'json' };
import changes from './tables/changes.json' with { type: 'json' };

export interface RoleEntry {
  labels?: Record<string, string>;
  aggregates?: LabelSelector[];
  /** `<verbs> <groups> <resources> [<names>]` or `<verbs> <URLs>`, each a comma-separated list. */
  rules?: string[];
}

/** A release's default objects, each under its name or `<namespace>/<name>`. */
export interface Table {
  sccs: Record<string, Record<string, unknown>>;
  namespaces: Record<string, Record<string, string>>;
  clusterRoles: Record<string, RoleEntry>;
  roles: Record<string, RoleEntry>;
  /** `<role kind> <role name>`, then `<kind> <name> [<namespace>]` for each subject. */
  clusterRoleBindings: Record<string, string[]>;
  roleBindings: Record<string, string[]>;
}

function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isRecord(target) || !isRecord(patch)) return patch;
  const merged = { ...target };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else merged[key] = mergePatch(target[key], value);
  }
  return merged;
}

export function tableOf(release: string): Table {
  if (release === DEFAULT_RELEASE) return base as unknown as Table;
  const { from, patch } = changes[release as keyof typeof changes];
  return mergePatch(tableOf(from), patch) as Table;
}
