import { groupBy } from '../../../core/collections.js';
import { type Editor, type EditSession, withChanges } from '../../../core/editor.js';
import type { Install } from '../../../core/install.js';
import { placeOfEdit } from '../../editing/file-editor.js';
import { allManifestsOf, merged } from '../merged.js';

/** Edits an install of several folders. A change is made by the editor of the one that it is for. */
export async function mergedEditor(whole: Install, parts: readonly Install[], session: EditSession): Promise<Editor> {
  const editors = await Promise.all(parts.map(async (part) => part.openEditor?.(session)));
  const installs = parts.map((part, index) => editors[index]?.install ?? part);
  const { manifests, files, trace } = merged(installs);
  return {
    install: installs.every((each, index) => each === parts[index]) ? whole : { ...whole, manifests, files, trace },
    changes: session.drafts.changes,
    commands: [],
    async with(edits) {
      const byPart = groupBy(edits, (edit) =>
        installs.findIndex((each) =>
          allManifestsOf(each).some(({ origin }) => origin.document === placeOfEdit(edit).document),
        ),
      );
      const editor = byPart.size === 1 ? editors[[...byPart.keys()][0]!] : undefined;
      const next = (await editor?.with(edits)) ?? { editFailure: 'it takes changes in several sources at once' };
      if ('editFailure' in next) return next;
      const drafts = withChanges(session.drafts, next.changes);
      return mergedEditor(whole, parts, { ...session, drafts });
    },
  };
}
