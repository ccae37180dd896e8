import type { FieldPath } from '../../../k8s/field-path.js';

/** A field and its new value. Without one, the field is removed. */
export type Rewrite = [path: FieldPath, value?: unknown];

/** What else an object must change in a newer version, with the rewrites if there is one evident way. */
export interface Step {
  help: string;
  rewrites?: Rewrite[];
}
