# What `sccout generate rbac --any-namespace` makes from the audit log of a test run.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sccout:node-operator
rules:
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - create
  - delete
  - list
  - watch
- apiGroups:
  - nodes.example.com
  resources:
  - nodeservices
  - nodesets
  verbs:
  - list
  - watch
- apiGroups:
  - nodes.example.com
  resources:
  - nodesets/finalizers
  - nodesets/status
  verbs:
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sccout:node-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sccout:node-operator
subjects:
- kind: ServiceAccount
  name: node-operator
