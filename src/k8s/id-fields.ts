/** Whether a text may hold a field that fixes the user or a group of a pod. */
export const MENTIONS_ID = /runAsUser|fsGroup|supplementalGroups/i;
