import type { Change } from '../../../core/diff.js';
import type { Place } from '../../../core/manifest.js';

/** A change in one install mode on one release, whose line has not been looked up. */
export interface DraftChange extends Pick<
  Change,
  'type' | 'grows' | 'subject' | 'message' | 'permission' | 'from' | 'to'
> {
  place?: Place;
}

export const blocksUpgrade = ({ type }: DraftChange): boolean => type === 'crd-refused' || type === 'crd-narrowed';

export function isInOldVersion({ type }: DraftChange): boolean {
  return type === 'permission-lost' || type.endsWith('-removed');
}
