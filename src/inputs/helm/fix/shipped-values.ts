import { type FieldPath, startsWith } from '../../../k8s/field-path.js';
import { isRecord } from '../../../k8s/object.js';
import type { PathEdit } from '../../../yaml/splice.js';
import { type Chart, readChartFile } from '../chart.js';
import type { ChartRequest } from '../render.js';
import { documentsOf } from '../values.js';
import { valuesIn } from './reach.js';

/** Each costs a render. */
const MOST_FILES = 3;
const PLATFORM = /openshift|(?<![a-z])(?:ocp|okd)\d*(?![a-z])/g;
/** Any other word in a file's path, such as `ci`, `verifier` or `ha`, says that it is for more than OpenShift. */
const PLAIN_WORD = /^(?:values?|examples?|samples?|overrides?|profiles?|presets?|platforms?|docs?|ya?ml|)$/;

function isForOpenShift(path: string, chart: string): boolean {
  const lower = path.toLowerCase();
  const rest = lower.replaceAll(PLATFORM, '');
  const isPlain = (word: string): boolean => PLAIN_WORD.test(word) || chart.split('-').includes(word);
  return /\.ya?ml$/.test(lower) && rest !== lower && rest.split(/[-_./]/).every(isPlain);
}

const settingsIn = (values: unknown): { path: FieldPath; value: unknown }[] =>
  [...valuesIn(values)].filter(({ value }) => !isRecord(value));

/** The chart's own values files for OpenShift, each as the edits that make its settings. The user's own values win. */
export function shippedValues(chart: Chart, { values }: ChartRequest): { path: string; edits: PathEdit[] }[] {
  const given = documentsOf(values).flatMap(({ value }) => settingsIn(value));
  const isOpen = (path: FieldPath): boolean =>
    !given.some((each) => startsWith(path, each.path) || startsWith(each.path, path));
  return [...chart.files.keys()]
    .filter((path) => isForOpenShift(path, chart.name))
    .sort((a, b) => a.length - b.length)
    .slice(0, MOST_FILES)
    .flatMap((path) => {
      const content = readChartFile(chart, path).document?.value;
      if (!isRecord(content) || ('apiVersion' in content && 'kind' in content)) return [];
      const edits = settingsIn(content).flatMap((each): PathEdit[] =>
        isOpen(each.path) ? [{ op: 'set', ...each }] : [],
      );
      return edits.length > 0 ? { path, edits } : [];
    });
}
