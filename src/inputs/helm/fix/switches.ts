import { unique, uniqueBy } from '../../../core/collections.js';
import type { FieldPath } from '../../../k8s/field-path.js';
import { type Chart, selfAndSubcharts, templateTextOf } from '../chart.js';
import { setKeyOf } from '../values.js';
import { settableValues } from './reach.js';

export interface Switch {
  path: FieldPath;
  value: string | boolean;
}

/** Each costs a render. */
const MOST_SWITCHES = 32;

const GRANT_WORD = /(?:^|[^a-zA-Z])scc|SCC|Scc|[sS]ecurityContextConstraint/;
const OPENSHIFT_WORD = /[oO]pen[sS]hift|(?:^|[^a-zA-Z])ocp|OCP|Ocp/;
const PLATFORM_KEY = /(?:platform|distro|distribution|flavou?r|provider|(?:cluster|platform)type|environment)$/i;

function settingsFor(path: FieldPath, value: unknown, spellings: readonly string[]): (string | boolean)[] {
  const key = String(path.at(-1));
  if (key === 'adaptSecurityContext') return value === 'force' ? [] : ['force'];
  // The chart's own account comes before an empty one.
  if (/serviceAccount\.create$/i.test(path.join('.'))) return value === false ? [true] : [];
  const subject = /^(?:enabled?|create)$/.test(key) ? path.slice(-3).join('.') : key;
  const isAbout = (OPENSHIFT_WORD.test(subject) || GRANT_WORD.test(subject)) && !/route/i.test(subject);
  if (isAbout && (value ?? false) === false) return [true];
  const isText = typeof (value ?? '') === 'string';
  return (PLATFORM_KEY.test(key) || path.at(-2) === 'platform') && isText
    ? spellings.filter((each) => each !== value)
    : [];
}

/** The values that may tell a chart it is on OpenShift or make it create its account, those that make it grant an SCC last. */
export function switchesOf(chart: Chart, merged: unknown): Switch[] {
  const compared = templateTextOf(selfAndSubcharts(chart)).matchAll(/"(openshift|ocp|okd)"/gi);
  const spellings = unique([...compared].map(([, word]) => word!));
  const switches = settableValues(chart, merged).flatMap(({ path, value }) =>
    settingsFor(path, value, spellings).map((each) => ({ path, value: each })),
  );
  const grants = ({ path }: Switch): number => Number(GRANT_WORD.test(path.join('.')));
  return uniqueBy(switches, ({ path, value }) => `${setKeyOf(path)}=${value}`)
    .sort((a, b) => grants(a) - grants(b) || Number(b.path[0] === 'global') - Number(a.path[0] === 'global'))
    .slice(0, MOST_SWITCHES);
}
