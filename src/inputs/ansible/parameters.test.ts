import { expect, it } from 'vitest';
import { snakeCase } from './parameters.js';

it.each([
  ['runAsUser', 'run_as_user'],
  ['run_as_user', 'run_as_user'],
  ['storageS3Bucket', 'storage_s3_bucket'],
  ['clusterIP', 'cluster_ip'],
  ['externalIPs', 'external_ips'],
  ['baseURLPath', 'base_url_path'],
  ['useTLSProxy', 'use_tls_proxy'],
  ['log-level', 'log_level'],
  ['Size', '_size'],
])('passes %s to Ansible as %s', (key, name) => {
  expect(snakeCase(key)).toBe(name);
});
