import { decliningEditor, type Drafts, type Editor } from '../../core/editor.js';
import type { JudgedInstall } from '../../pipeline/judge/judged-installs.js';
import { judge } from '../../pipeline/judge/judgement.js';
import type { RunOptions } from '../../pipeline/options/options.js';
import { nameAt } from '../../pipeline/options/targets.js';
import type { Policy } from '../../pipeline/results/policy.js';
import { wantedIn } from './faults.js';
import type { FixOptions } from './progress.js';
import { objectionToSharing } from './proof/proof.js';

/** Opens an install's own editor. `drafts` has what earlier installs of the run have changed. */
export async function editorFor(
  { install, target, judgement: { expanded } }: JudgedInstall,
  drafts: Drafts,
  options: FixOptions & RunOptions,
  policy: Policy,
): Promise<Editor> {
  if (!install.openEditor)
    return decliningEditor(install, drafts, { editFailure: install.readOnly ?? 'fix cannot edit this kind of input' });
  return install.openEditor({
    drafts,
    editsTemplates: options.editTemplates ?? false,
    run: options,
    async objectionTo(before, after, isForAll) {
      const judgement = judge(before, expanded.settings);
      const isWanted = await wantedIn(
        { name: nameAt(target, before), install: before, judgement, target },
        options,
        policy,
      );
      return objectionToSharing(judgement, judge(after, expanded.settings), isWanted, isForAll);
    },
  });
}
