apiVersion: nodes.example.com/v1alpha1
kind: NodeService
metadata:
  name: check-cpu
spec:
  image: busybox:1.37
  command: [grep, -q, avx2, /proc/cpuinfo]
---
# Leaves the image on the node, so that the first real pod starts at once.
apiVersion: nodes.example.com/v1alpha1
kind: NodeService
metadata:
  name: pull-python
spec:
  image: python:3.13-slim
  command: [python, --version]
---
apiVersion: nodes.example.com/v1alpha1
kind: NodeSet
metadata:
  name: compute
spec:
  nodes: [worker-1, worker-2, worker-3]
  services: [check-cpu, pull-python]
