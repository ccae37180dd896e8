import type { InputError } from '../../core/install.js';
import type { Manifest } from '../../core/manifest.js';
import { renderedManifests } from '../parsing/rendered.js';
import type { Chart } from './chart.js';
import { missingProblem } from './dependencies.js';
import { flagProblem, renderProblem } from './failure.js';
import { NO_HELM } from './names.js';
import { type ChartRequest, renderChart } from './render.js';

/** Renders a chart that is no install. Each of its documents knows how to find its lines in the chart. */
export async function renderedOnce(
  chart: Chart,
  request: ChartRequest,
): Promise<{ manifests: Manifest[]; problems: InputError[] }> {
  const output = await renderChart(chart, request);
  if ('failure' in output) {
    const problem =
      output.failure === 'missing'
        ? { file: chart.location, ...NO_HELM }
        : (flagProblem(output) ?? renderProblem(output, chart, request));
    return { manifests: [], problems: [problem] };
  }
  const trace: Manifest['origin']['document']['trace'] = async (places) =>
    (await import('./trace.js')).traceChart(chart, [{ request, output }], places);
  for (const { source } of output.documents) source.trace = trace;
  const { manifests, problems } = renderedManifests(output.documents);
  for (const dependency of output.missing)
    problems.push(await missingProblem(chart, dependency, { allowNetwork: false, isFatal: false }));
  return { manifests, problems: [...output.problems, ...problems] };
}
