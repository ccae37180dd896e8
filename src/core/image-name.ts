/** Stands for a variable whose value is not known, in a name or path that a recipe gives. */
export const UNKNOWN = '\u0001';

/** The parts of an image's name between the slashes, without tag and digest. */
export function repositoryOf(image: string): string[] {
  return image
    .toLowerCase()
    .replace(/@.*/, '')
    .replace(/:[^/]*$/, '')
    .split('/');
}

/** Whether a container's image is the one that a recipe builds. The registry may differ, since images are mirrored. */
export function isSameImage(built: string, used: string): boolean {
  const [name = '', owner] = repositoryOf(built).reverse();
  const [usedName, usedOwner] = repositoryOf(used).reverse();
  if (name === '' || name !== usedName) return false;
  // A name of one word, such as `redis`, is as likely to be somebody else's.
  return owner === usedOwner || ((owner === undefined || owner.includes(UNKNOWN)) && name.includes('-'));
}
