apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodesets.nodes.example.com
spec:
  group: nodes.example.com
  scope: Namespaced
  names: { kind: NodeSet, plural: nodesets }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - { name: Phase, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason' }
        - { name: Progress, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message' }
      schema:
        openAPIV3Schema:
          description: Nodes, and the services to run on each.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [nodes, services]
              properties:
                nodes:
                  description: Names of nodes. Each proceeds without regard to the others.
                  type: array
                  x-kubernetes-list-type: set
                  items: { type: string, minLength: 1, maxLength: 253 }
                services:
                  description: Names of NodeServices in this namespace, in the order in which they run.
                  type: array
                  x-kubernetes-list-type: set
                  items: { type: string, minLength: 1, maxLength: 253 }
            status:
              type: object
              required: [nodes, conditions]
              properties:
                nodes:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name, phase]
                    properties:
                      name: { type: string }
                      phase: { type: string, enum: [Pending, Running, Blocked, Failed, Succeeded] }
                      service: { type: string, description: The first service that has not succeeded on this node. }
                      message: { type: string }
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: { type: string }
                      status: { type: string, enum: ['True', 'False', Unknown] }
                      reason: { type: string }
                      message: { type: string }
                      observedGeneration: { type: integer, format: int64 }
                      lastTransitionTime: { type: string, format: date-time }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodeservices.nodes.example.com
spec:
  group: nodes.example.com
  scope: Namespaced
  names: { kind: NodeService, plural: nodeservices }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Image, type: string, jsonPath: .spec.image }
        - { name: SCC, type: string, jsonPath: .spec.scc }
      schema:
        openAPIV3Schema:
          description: A command to run on a node. It runs again when its spec changes, so it must bear repeating.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [image, command]
              properties:
                image: { type: string, minLength: 1 }
                command:
                  type: array
                  minItems: 1
                  items: { type: string }
                hostPaths:
                  description: Paths of the node, each mounted at the same path. With any, the command runs as root.
                  type: array
                  default: []
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [path]
                  items:
                    type: object
                    required: [path]
                    properties:
                      path: { type: string, pattern: ^/. }
                      readOnly: { type: boolean, default: true }
                capabilities:
                  description: Linux capabilities, such as SYS_MODULE. With any, the command runs as root.
                  type: array
                  default: []
                  x-kubernetes-list-type: set
                  items: { type: string, pattern: '^[A-Z_]+$' }
                serviceAccountName:
                  description: The account of the pods. Give a service that needs the host one of its own.
                  type: string
                  default: default
                scc:
                  description: The SCC that the pods ask for. An admin must have granted it to the account.
                  type: string
                  default: restricted-v2
                timeoutSeconds:
                  description: How long a node may take, the wait for a pod included.
                  type: integer
                  minimum: 1
                  default: 1800
