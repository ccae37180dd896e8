import type { RuleSummary } from '../core/explanation.js';
import { admissionControl } from './audit/admission-control/rule.js';
import { apiServices } from './audit/api-services/rule.js';
import { bindEscalate } from './audit/bind-escalate/rule.js';
import { broadGroup } from './audit/broad-group/rule.js';
import { builds } from './audit/builds/rule.js';
import { certificates } from './audit/certificates/rule.js';
import { clusterAdmin } from './audit/cluster-admin/rule.js';
import { clusterConfigMaps } from './audit/cluster-configmaps/rule.js';
import { clusterSecrets } from './audit/cluster-secrets/rule.js';
import { configMaps } from './audit/configmaps/rule.js';
import { crds } from './audit/crds/rule.js';
import { exec } from './audit/exec/rule.js';
import { impersonate } from './audit/impersonate/rule.js';
import { machineConfigs } from './audit/machine-configs/rule.js';
import { namespaceLabels } from './audit/namespace-labels/rule.js';
import { nodes } from './audit/nodes/rule.js';
import { oauth } from './audit/oauth/rule.js';
import { olm } from './audit/olm/rule.js';
import { otherTenants } from './audit/other-tenants/rule.js';
import { persistentVolumes } from './audit/persistent-volumes/rule.js';
import { rbacWrite } from './audit/rbac-write/rule.js';
import { restartChangesScc } from './audit/restart-changes-scc/rule.js';
import { restartRefused } from './audit/restart-refused/rule.js';
import { sccExcessive } from './audit/scc-excessive/rule.js';
import { sccUse } from './audit/scc-use/rule.js';
import { sccWrite } from './audit/scc-write/rule.js';
import { secrets } from './audit/secrets/rule.js';
import { tokens } from './audit/tokens/rule.js';
import { unusedRights } from './audit/unused/rule.js';
import { usersGroups } from './audit/users-groups/rule.js';
import { wildcard } from './audit/wildcard/rule.js';
import { workloads } from './audit/workloads/rule.js';
import { csiInlineVolume } from './csi/inline-volume/rule.js';
import { fixedId } from './go/fixed-id/rule.js';
import { protobufOnCrd } from './go/protobuf-on-crd/rule.js';
import { schemeNotRegistered } from './go/scheme-not-registered/rule.js';
import { fileCapability } from './image/file-capability/rule.js';
import { noPasswdEntry } from './image/no-passwd-entry/rule.js';
import { nonRootUnverifiable } from './image/non-root-unverifiable/rule.js';
import { privilegedPort } from './image/privileged-port/rule.js';
import { unwritablePath } from './image/unwritable-path/rule.js';
import { apiVersion } from './input/api-version/rule.js';
import { bundleRelease } from './input/bundle-release/rule.js';
import { droppedField } from './input/dropped-field/rule.js';
import { duplicate } from './input/duplicate/rule.js';
import { ignoreAnnotation } from './input/ignore-annotation/rule.js';
import { installMode } from './input/install-mode/rule.js';
import { missingField } from './input/missing-field/rule.js';
import { missingParameter } from './input/missing-parameter/rule.js';
import { unclearOperator } from './input/operator/rule.js';
import { refusedValue } from './input/refused-value/rule.js';
import { unknownKind } from './input/unknown-kind/rule.js';
import { unreadableInput } from './input/unreadable/rule.js';
import { wrongType } from './input/wrong-type/rule.js';
import { nonRootConflict } from './kubelet/non-root-conflict/rule.js';
import { blocksUpgrade } from './olm/blocks-upgrade/rule.js';
import { ignoredManifest } from './olm/ignored-manifest/rule.js';
import { invalidBundle } from './olm/invalid-bundle/rule.js';
import { requirementsNotMet } from './olm/requirements-not-met/rule.js';
import { unsupportedKind } from './olm/unsupported-kind/rule.js';
import { v1Unsupported } from './olm/v1-unsupported/rule.js';
import { psaViolation } from './psa/violation/rule.js';
import { escalation } from './rbac/escalation/rule.js';
import { invalidSubject } from './rbac/invalid-subject/rule.js';
import { missingPermission } from './rbac/missing-permission/rule.js';
import { missingRole } from './rbac/missing-role/rule.js';
import { missingServiceAccount } from './rbac/missing-service-account/rule.js';
import { ownerRefDelete } from './rbac/owner-ref-delete/rule.js';
import { ownerRefFinalizers } from './rbac/owner-ref-finalizers/rule.js';
import { notExecutable } from './image/not-executable/rule.js';
import { needsRoot } from './image/needs-root/rule.js';
import { operandFixedId } from './operand/fixed-id/rule.js';
import { dnsEgress } from './platform/dns-egress/rule.js';
import { hostPortTaken } from './platform/host-port-taken/rule.js';
import { ingressNoRoute } from './platform/ingress-no-route/rule.js';
import { ownedCrd } from './platform/owned-crd/rule.js';
import { runtimeSocket } from './platform/runtime-socket/rule.js';
import type { Rule } from './rule.js';
import { fsGroupChangedMode } from './runtime/fs-group-changed-mode/rule.js';
import { missingCapability } from './runtime/missing-capability/rule.js';
import { selinuxDenied } from './runtime/selinux-denied/rule.js';
import { captured } from './scc/captured/rule.js';
import { defaultModified } from './scc/default-modified/rule.js';
import { defaultsMissing } from './scc/defaults-missing/rule.js';
import { exemptNamespace } from './scc/exempt-namespace/rule.js';
import { grantMisses } from './scc/grant-misses/rule.js';
import { sccInvalid } from './scc/invalid/rule.js';
import { namespacePinned } from './scc/namespace-pinned/rule.js';
import { noFsGroup } from './scc/no-fs-group/rule.js';
import { sccRejected } from './scc/rejected/rule.js';
import { shadowed } from './scc/shadowed/rule.js';
import { webhookFailed } from './webhook/failed/rule.js';

/** Every rule, in the order in which `sccout explain` lists them. */
const LIST = [
  sccRejected,
  sccInvalid,
  defaultsMissing,
  shadowed,
  grantMisses,
  namespacePinned,
  captured,
  noFsGroup,
  defaultModified,
  exemptNamespace,
  psaViolation,
  csiInlineVolume,
  missingServiceAccount,
  missingRole,
  invalidSubject,
  missingPermission,
  escalation,
  ownerRefDelete,
  ownerRefFinalizers,
  nonRootConflict,
  nonRootUnverifiable,
  unwritablePath,
  fileCapability,
  privilegedPort,
  noPasswdEntry,
  notExecutable,
  needsRoot,
  missingCapability,
  selinuxDenied,
  fsGroupChangedMode,
  hostPortTaken,
  runtimeSocket,
  dnsEgress,
  ownedCrd,
  ingressNoRoute,
  webhookFailed,
  unsupportedKind,
  ignoredManifest,
  invalidBundle,
  v1Unsupported,
  blocksUpgrade,
  requirementsNotMet,
  schemeNotRegistered,
  protobufOnCrd,
  operandFixedId,
  fixedId,
  wrongType,
  refusedValue,
  droppedField,
  missingField,
  missingParameter,
  apiVersion,
  duplicate,
  bundleRelease,
  installMode,
  unclearOperator,
  unknownKind,
  clusterAdmin,
  clusterSecrets,
  clusterConfigMaps,
  secrets,
  configMaps,
  workloads,
  exec,
  tokens,
  impersonate,
  bindEscalate,
  rbacWrite,
  admissionControl,
  crds,
  apiServices,
  nodes,
  persistentVolumes,
  certificates,
  sccWrite,
  namespaceLabels,
  machineConfigs,
  oauth,
  usersGroups,
  olm,
  builds,
  sccUse,
  sccExcessive,
  broadGroup,
  otherTenants,
  wildcard,
  unusedRights,
  restartChangesScc,
  restartRefused,
  unreadableInput,
  ignoreAnnotation,
] as const;

export type RuleId = (typeof LIST)[number]['id'];

export const RULES: readonly Rule[] = LIST;

/** The rules as reports and `sccout explain` show them. */
export const RULE_INDEX: readonly RuleSummary[] = RULES.map(({ id, level, summary }) => ({ name: id, level, summary }));

const BY_ID = new Map(RULES.map((rule) => [rule.id, rule]));

export const ruleNamed = (id: string): Rule | undefined => BY_ID.get(id);

/** Whether only `audit` reports it. */
export function isAuditRule(id: string): boolean {
  const rule = BY_ID.get(id);
  return !rule?.check && (rule?.audit ?? rule?.checkCluster) !== undefined;
}
