/**
 * Every way in which admission differs between releases: the first release that behaves so and, for a behaviour that
 * ended, the last. The engine asks for these names and never compares release numbers.
 */
export const SWITCHES = {
  // Which pods SCC admission sees
  sccChecksSubresources: ['4.10'],
  sccSkipsWindowsPods: ['4.11'],
  sccSkipsOvnAnnotationUpdates: ['4.16'],
  sccSkipsSchedulingGateUpdates: ['4.22'],

  // Selection
  standardSccsRequired: ['4.8'],
  v2Sccs: ['4.11'],
  incompleteSccBlocksPods: ['4.8'],
  doubledHostScores: ['4.9'],
  requiredScc: ['4.14'],
  subjectTypeAnnotation: ['4.20'],

  // Strategies
  defaultEscalationSparesPrivileged: ['4.6'],
  secretAllowsTokenVolume: ['4.8'],
  runAsNonRootFromUid: ['4.11'],
  seccompReadsFields: ['4.11'],
  seccompDefaultAllowsAnything: ['4.11', '4.11'],
  seccompWritesFields: ['4.13'],
  userNamespaceLevel: ['4.20'],

  // Wording of refusals
  fullGroupAndUserPaths: ['4.6'],
  refusalListsUnusableSccs: ['4.8'],
  containerPathsNameScc: ['4.10'],
  immutableRouteWording: ['4.3', '4.16'],
  missingRoleNamesBinding: ['4.19'],
  jsonErrorValues: ['4.21'],
  truePodPaths: ['4.22'],

  // Fields of a pod
  ephemeralVolumes: ['4.6'],
  seccompFields: ['4.6'],
  seccompFieldCopiedToAnnotation: ['4.6', '4.11'],
  seccompAnnotationCopiedToField: ['4.6', '4.13'],
  hostPortDefaultedInTemplates: ['4.3', '4.14'],
  appArmorFields: ['4.17'],
  appArmorFieldCopiedToAnnotation: ['4.17', '4.20'],
  imageVolumes: ['4.18'],
  userNamespaceAndImageFieldsKept: ['4.20'],

  // Pod Security
  podSecurity: ['4.10'],
  warnDefaultsToRestricted: ['4.11'],
  workloadWarningsFollowScc: ['4.13'],
  seLinuxDetailAlwaysNamesUser: ['4.13'],
  seccompAnnotationUpdateIsJudged: ['4.10', '4.13'],
  imageVolumesAreRestricted: ['4.20'],
  userNamespaceReliefAtEveryVersion: ['4.20', '4.21'],
  csiVolumeProfiles: ['4.13'],

  // Label sync
  labelSync: ['4.12'],
  labelSyncSparesOthersLabels: ['4.14'],
  labelSyncWritesLatest: ['4.17'],
  labelSyncKnowsImageAndToken: ['4.18'],
  labelSyncWritesAnnotation: ['4.19'],

  // OLM v0
  olmHoldsUpgrades: ['4.8'],
  olmCompressesBundles: ['4.9'],
  olmInstallsConsoleKinds: ['4.10'],
  // Before 4.20, only the updates since May 2025 do.
  olmInstallsNetworkPolicies: ['4.12'],
  olmInstallsConsolePlugins: ['4.20'],

  // Routes
  routeExternalCertificate: ['4.19'],
  routesFollowClassAndPathType: ['4.8'],

  // Networking
  egressPoliciesEnforced: ['4.10'],
  gatewayCrdsHoldUpgrade: ['4.18', '4.18'],
  ownsGatewayCrds: ['4.19'],
  ownsExperimentalGatewayCrds: ['4.19', '4.19'],

  // What OLM adds, and its check of upgrades
  operatorConditions: ['4.8'],
  olmTrustsConversionWebhooks: ['4.15'],

  // OLM v1
  olmV1: ['4.18'],
  olmV1CreatesDeploymentAccounts: ['4.18', '4.19'],
  olmV1GrantsNamespaces: ['4.19'],
  olmV1Validates: ['4.19'],
  olmV1PreviewsModes: ['4.19'],
  olmV1IgnoresDescriptions: ['4.19'],
  olmV1ForgivesOldDifferences: ['4.19'],
  olmV1TakesPluginsAndPolicies: ['4.20'],
  olmV1TakesPodMonitors: ['4.21'],
  olmV1Webhooks: ['4.21'],
} as const satisfies Record<string, readonly [first: string, last?: string]>;

export type Switches = Readonly<Record<keyof typeof SWITCHES, boolean>>;

/** The sysctls that every SCC allows, by the first release that does. */
export const SAFE_SYSCTLS: Readonly<Record<string, readonly string[]>> = {
  '4.3': ['kernel.shm_rmid_forced', 'net.ipv4.ip_local_port_range', 'net.ipv4.tcp_syncookies'],
  '4.5': ['net.ipv4.ping_group_range'],
  '4.9': ['net.ipv4.ip_unprivileged_port_start'],
  '4.16': [
    'net.ipv4.tcp_keepalive_time',
    'net.ipv4.tcp_fin_timeout',
    'net.ipv4.tcp_keepalive_intvl',
    'net.ipv4.tcp_keepalive_probes',
  ],
  '4.21': ['net.ipv4.ip_local_reserved_ports', 'net.ipv4.tcp_rmem', 'net.ipv4.tcp_wmem'],
};
