// The folders that a repository keeps beside its product.
import { join } from 'node:path';
import type { Skipped, SkipReason } from '../../core/install.js';
import { host } from '../../host/host.js';

/**
 * What is passed over only because the repository ships something else. While nothing else is found, one row after
 * the other is read after all.
 */
export const BESIDE_PRODUCT: readonly (readonly SkipReason[])[] = [
  ['unlisted', 'example'],
  ['development', 'old-version'],
];

export const isSpared = ({ reason }: Skipped): boolean => BESIDE_PRODUCT.some((row) => row.includes(reason));

interface SideFolder {
  name: RegExp;
  reason: SkipReason;
  /** Whether it is one, given the folder that it lies in. */
  when?: (parent: string) => boolean;
}

const holdsAny = (folder: string, names: readonly string[]): boolean =>
  names.some((name) => host().exists(join(folder, name)));

const BUILD_FILES = ['Makefile', 'go.mod', 'pom.xml', 'build.gradle', 'Cargo.toml', 'pyproject.toml', 'setup.py'];
const STAGES = ['prod', 'production', 'prd', 'stage', 'staging'];

const SIDE_FOLDERS: readonly SideFolder[] = [
  { name: /^(?:_?examples?|samples?|demos?|tutorials?|contrib|showcases?|workshops?)$/i, reason: 'example' },
  { name: /[-_](?:examples|samples|demos)$|^(?:examples|samples)[-_]/i, reason: 'example' },
  { name: /^(?:docs?|documentation|website|enhancements|proposals)$/i, reason: 'example' },
  { name: /^(?:archived?|archives|attic|deprecated|obsolete|old)$/i, reason: 'old-version' },
  { name: /^(?:molecule|kuttl|chainsaw|e2e|tilt|skaffold)(?:$|[-_](?!operator))/i, reason: 'development' },
  { name: /[-_](?:tests|e2e)$|^(?:systemtests?|testsuites?|benchmarks?|mocks)$/i, reason: 'development' },
  // Beside `prod`, such a folder is one of the environments that a team deploys to.
  {
    name: /^(?:dev|devel|develop|development|debug|testing|ci|kind|local[-_](?:run|dev))$/i,
    reason: 'development',
    when: (parent) => !holdsAny(parent, STAGES),
  },
  // Outside a program's source, these may as well hold what a cluster runs.
  {
    name: /^(?:scripts?|tools|make|build|bin|devtools)$/i,
    reason: 'development',
    when: (parent) => holdsAny(parent, BUILD_FILES),
  },
];

/** Why a folder of this name is no part of the product, if it is not. */
export function sideFolderReason(name: string, parent: string): SkipReason | undefined {
  return SIDE_FOLDERS.find((row) => row.name.test(name) && (row.when?.(parent) ?? true))?.reason;
}
