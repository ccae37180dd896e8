import { account, binding, deployment, role, yamlOf } from './manifests.js';

export const definitionOf = (kind = 'Store', scope = 'Namespaced') => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${kind.toLowerCase()}s.example.com` },
  spec: {
    group: 'example.com',
    scope,
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: [{ name: 'v1', served: true }],
  },
});

export const store = (spec = {}, name = 'main') => ({
  apiVersion: 'example.com/v1',
  kind: 'Store',
  metadata: { name },
  spec,
});

export const allow = (group: string, resources: string[], verbs = ['*']) => ({ apiGroups: [group], resources, verbs });

/** An operator of Stores, whose account may watch them and has these rules as well. */
export const operatorText = (rules: unknown[] = [], container = {}) =>
  yamlOf(
    definitionOf(),
    account(),
    role([allow('example.com', ['stores'], ['list', 'watch']), ...rules]),
    binding(),
    deployment({ serviceAccountName: 'app' }, container),
  );
