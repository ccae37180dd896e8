/** What a method of a resource's client sends. */
export interface Method {
  verb: string;
  subresource?: string;
  /** Set if it goes to another resource than the client's own. */
  type?: { group: string; resource: string };
  /** How many arguments come before the names of subresources, if it takes any. */
  arity?: number;
}

const EVICTION: Method = { verb: 'create', subresource: 'eviction', type: { group: '', resource: 'pods' } };

/** The methods of client-go's generated, dynamic and metadata clients, and of their expansions. */
const METHODS = new Map<string, Method>([
  ['Get', { verb: 'get', arity: 3 }],
  ['List', { verb: 'list' }],
  ['Watch', { verb: 'watch' }],
  ['Create', { verb: 'create', arity: 3 }],
  ['Update', { verb: 'update', arity: 3 }],
  ['Patch', { verb: 'patch', arity: 5 }],
  ['Apply', { verb: 'patch', arity: 4 }],
  ['Delete', { verb: 'delete', arity: 3 }],
  ['DeleteCollection', { verb: 'deletecollection' }],
  ['UpdateStatus', { verb: 'update', subresource: 'status' }],
  ['ApplyStatus', { verb: 'patch', subresource: 'status' }],
  ['PatchStatus', { verb: 'patch', subresource: 'status' }],
  ['GetScale', { verb: 'get', subresource: 'scale' }],
  ['UpdateScale', { verb: 'update', subresource: 'scale' }],
  ['ApplyScale', { verb: 'patch', subresource: 'scale' }],
  ['GetLogs', { verb: 'get', subresource: 'log' }],
  ['ProxyGet', { verb: 'get', subresource: 'proxy' }],
  ['Bind', { verb: 'create', subresource: 'binding' }],
  ['CreateToken', { verb: 'create', subresource: 'token' }],
  ['Rollback', { verb: 'create', subresource: 'rollback' }],
  ['Finalize', { verb: 'update', subresource: 'finalize' }],
  ['UpdateApproval', { verb: 'update', subresource: 'approval' }],
  ['UpdateResize', { verb: 'update', subresource: 'resize' }],
  ['GetEphemeralContainers', { verb: 'get', subresource: 'ephemeralcontainers' }],
  ['UpdateEphemeralContainers', { verb: 'update', subresource: 'ephemeralcontainers' }],
  ['Evict', EVICTION],
  ['EvictV1', EVICTION],
  ['EvictV1beta1', EVICTION],
  ['Search', { verb: 'list' }],
  ['CreateWithEventNamespace', { verb: 'create' }],
  ['UpdateWithEventNamespace', { verb: 'update' }],
  ['PatchWithEventNamespace', { verb: 'patch' }],
]);

export const methodNamed = (name: string): Method | undefined => METHODS.get(name.replace(/WithContext$/, ''));

/** The methods of clients that send nothing, or only what every account may ask. */
export const SENDS_NOTHING =
  /^(GetFieldSelector|Scheme|RESTMapper|GroupVersionKindFor|IsObjectNamespaced|RemoveInformer|Start|Shutdown|WaitForCacheSync|OpenAPI\w+|Server\w+|WithLegacy)(WithContext)?$/;
