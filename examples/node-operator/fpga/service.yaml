apiVersion: v1
kind: ServiceAccount
metadata:
  name: fpga
---
apiVersion: nodes.example.com/v1alpha1
kind: NodeService
metadata:
  name: fpga
spec:
  image: registry.example/fpga-tools:1
  command: [modprobe, dfl-pci]
  hostPaths:
    - path: /lib/modules
  capabilities: [SYS_MODULE]
  serviceAccountName: fpga
  scc: fpga
