import type { PrivilegedPart, Variant } from '../../../core/editor.js';
import { listed } from '../../../core/phrases.js';
import { fileIn } from '../names.js';
import { setKeyOf } from '../values.js';
import type { Draft } from './draft.js';
import { withPartsOff } from './optional-parts.js';
import type { Reach } from './reach.js';
import { shippedValues } from './shipped-values.js';
import { switchesOf } from './switches.js';
import { renderWithValues, type ValueStep } from './values-file.js';

const COPY_NOTE =
  'they are copied, apart from those that you set; after an upgrade of the chart, compare them with that file';

/** What the chart's authors have provided: values for OpenShift, switches, and a way to turn off what needs privilege. */
export async function* chartVariants(
  step: ValueStep,
  reach: Reach,
  parts: readonly PrivilegedPart[],
): AsyncGenerator<Omit<Variant, 'editor'> & { draft: Draft }> {
  const { job, index } = step;
  for (const { path, edits } of shippedValues(job.chart, step.draft.rendered[index]!.request)) {
    const draft = await renderWithValues(job, step.draft, edits);
    const summary = `take the chart's own values for OpenShift from ${fileIn(job.chart.location, path)}`;
    if (!('editFailure' in draft)) yield { summary, notes: [COPY_NOTE], isPrescribed: true, draft };
  }
  const merged = await reach.merged();
  for (const { path, value } of switchesOf(job.chart, merged)) {
    const draft = await renderWithValues(job, step.draft, [{ op: 'set', path, value }]);
    if (!('editFailure' in draft)) yield { summary: `set the chart's own value ${setKeyOf(path)}: ${value}`, draft };
  }
  const { draft, paths } = await withPartsOff(step, merged, parts);
  const settings = paths.map((path) => `${setKeyOf(path)}: false`);
  if (paths.length > 0)
    yield {
      summary: `set ${listed(settings, settings.length)}, to turn off what alone needs more than the default SCC`,
      draft,
    };
}
