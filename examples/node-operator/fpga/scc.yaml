# The least SCC that admits Job/fpga-worker-1-6fe4c3bad8, checked for OpenShift 4.22.
# It is named fpga, as the workload's pin asks, and replaces any SCC of that name on the cluster.
#
# Apply this as a cluster admin, in the workload's namespace.
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: fpga
allowPrivilegedContainer: false
allowPrivilegeEscalation: false
allowHostDirVolumePlugin: true
allowHostIPC: false
allowHostNetwork: false
allowHostPID: false
allowHostPorts: false
readOnlyRootFilesystem: false
allowedCapabilities:
- SYS_MODULE
requiredDropCapabilities:
- ALL
runAsUser:
  type: MustRunAs
  uid: 0
seLinuxContext:
  type: RunAsAny
fsGroup:
  type: MustRunAs
supplementalGroups:
  type: MustRunAs
seccompProfiles:
- runtime/default
forbiddenSysctls:
- '*'
volumes:
- hostPath
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fpga-scc
rules:
- apiGroups:
  - security.openshift.io
  resources:
  - securitycontextconstraints
  resourceNames:
  - fpga
  verbs:
  - use
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fpga-scc
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: fpga-scc
subjects:
- kind: ServiceAccount
  name: fpga
