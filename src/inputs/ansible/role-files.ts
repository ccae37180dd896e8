import { sep } from 'node:path';
import type { FoundFile } from '../../core/input.js';

/** The templates, plain files and tasks of the roles beside a `watches.yaml`, and its playbooks. */
export function roleFilesOf(files: readonly FoundFile[], root: string): FoundFile[] {
  return files.filter(({ path }) => {
    const [top, ...below] = path.startsWith(root + sep) ? path.slice(root.length + 1).split(sep) : [];
    if (below.includes('molecule')) return false;
    return (
      top === 'playbooks' ||
      (top === 'roles' && below.slice(1, -1).some((step) => /^(?:templates|files|tasks)$/.test(step)))
    );
  });
}
