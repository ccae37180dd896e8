import { expect, test } from 'vitest';
import { jsonPieces, renderJson } from './json.js';

test.each([0, 1, 200, 401])('the pieces of a report with %i findings make up its whole text', (length) => {
  const findings = Array.from({ length }, (_, line) => ({ line, related: [[]], message: 'é \u202e' }));
  const report = { unset: undefined, schemaVersion: 1, findings, cluster: { name: 'a' }, releases: ['4.22'] };
  expect([...jsonPieces(report)].join('')).toBe(renderJson(report));
});
