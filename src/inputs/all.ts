import { bundleKind } from './bundle/kind.js';
import { catalogKind } from './catalog/kind.js';
import { deployersKind } from './deployers/kind.js';
import type { InputKind } from './discovery/kind.js';
import { helmKind } from './helm/kind.js';
import { kustomizeKind, policyGeneratorKind } from './kustomize/kind.js';
import { manifestsKind } from './manifests/kind.js';

/** In the order of loading. A kind that reads the files of another comes before it, so plain manifests are last. */
export const INPUT_KINDS: readonly InputKind[] = [
  deployersKind,
  catalogKind,
  kustomizeKind,
  policyGeneratorKind,
  helmKind,
  bundleKind,
  manifestsKind,
];
