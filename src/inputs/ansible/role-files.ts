import { sep } from 'node:path';
import type { FoundFile } from '../../core/input.js';

const NOT_APPLIED = /^(?:defaults|vars|meta|molecule)$/;

/** The templates, plain files and tasks of the roles beside a `watches.yaml`, and its playbooks. */
export function roleFilesOf(files: readonly FoundFile[], root: string): FoundFile[] {
  return files.filter(({ path }) => {
    const [top, ...below] = path.startsWith(root + sep) ? path.slice(root.length + 1).split(sep) : [];
    return (
      (top === 'playbooks' || (top === 'roles' && below.length > 1)) && !below.some((step) => NOT_APPLIED.test(step))
    );
  });
}
