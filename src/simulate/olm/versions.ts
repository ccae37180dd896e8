/** v0 is operator-lifecycle-manager, with its Subscriptions; v1 is operator-controller, with its ClusterExtensions. */
export const OLM_VERSIONS = ['v0', 'v1'] as const;
export type OlmVersion = (typeof OLM_VERSIONS)[number];
