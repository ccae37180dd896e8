import { unique } from '../../core/collections.js';
import type { Edit } from '../../core/edit.js';
import type { EditFailure, FileChange } from '../../core/editor.js';
import { type Install, installOf } from '../../core/install.js';
import { fileOfManifest, type Manifest } from '../../core/manifest.js';
import { DraftFiles } from '../../host/draft-files.js';
import { fileEditor, placeOfEdit } from '../../inputs/editing/file-editor.js';
import { hasTemplateSyntax } from '../../inputs/parsing/templates.js';
import type { Settings } from '../../simulate/settings.js';

export const filesOf = (manifests: readonly Manifest[]): string[] => unique(manifests.map(fileOfManifest));

const asInstall = (manifests: Manifest[]): Install => installOf('operands', 'manifests', manifests);

/** Settings whose operands are read from the changed text. */
export function withOperandChanges(settings: Settings, changes: readonly FileChange[]): Settings {
  const { operandsIn } = settings;
  if (!operandsIn || changes.length === 0) return settings;
  return {
    ...settings,
    operandsIn(namespace) {
      const operands = operandsIn(namespace);
      const { manifests } = fileEditor(asInstall(operands.manifests), new DraftFiles(changes)).install;
      return { ...operands, manifests };
    },
  };
}

/** Adds edits to the changes of the operands' files. */
export async function editOperands(
  operands: Manifest[],
  changes: readonly FileChange[],
  edits: readonly Edit[],
): Promise<readonly FileChange[] | EditFailure> {
  if (edits.length === 0) return changes;
  const drafts = new DraftFiles(changes);
  for (const edit of edits) {
    const { file, isRendered } = placeOfEdit(edit).document;
    if (isRendered) return { editFailure: `the role is in ${file}, which the operator renders` };
    const text = await drafts.read(file);
    if (typeof text !== 'string') return text;
    if (hasTemplateSyntax(text))
      return { editFailure: `the role is in ${file}, a template that the operator fills in` };
  }
  const edited = await fileEditor(asInstall(operands), drafts).with(edits);
  return 'editFailure' in edited ? edited : edited.changes;
}
