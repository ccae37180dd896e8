# What the operator creates on worker-1 for samples/compute.yaml. For sccout's --operands, not to be applied.
apiVersion: batch/v1
kind: Job
metadata:
  name: check-cpu-worker-1-768aadb0f3
  labels:
    app.kubernetes.io/managed-by: node-operator
  annotations:
    nodes.example.com/node: worker-1
  ownerReferences:
    - apiVersion: nodes.example.com/v1alpha1
      kind: NodeSet
      name: compute
      uid: 00000000-0000-0000-0000-000000000000
      controller: true
      blockOwnerDeletion: true
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 1800
  template:
    metadata:
      annotations:
        openshift.io/required-scc: restricted-v2
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchFields:
                  - key: metadata.name
                    operator: In
                    values: [worker-1]
      restartPolicy: Never
      serviceAccountName: default
      automountServiceAccountToken: false
      containers:
        - name: service
          image: busybox:1.37
          command: [grep, '-q', avx2, /proc/cpuinfo]
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
            runAsNonRoot: true
---
apiVersion: batch/v1
kind: Job
metadata:
  name: pull-python-worker-1-b4a9508175
  labels:
    app.kubernetes.io/managed-by: node-operator
  annotations:
    nodes.example.com/node: worker-1
  ownerReferences:
    - apiVersion: nodes.example.com/v1alpha1
      kind: NodeSet
      name: compute
      uid: 00000000-0000-0000-0000-000000000000
      controller: true
      blockOwnerDeletion: true
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 1800
  template:
    metadata:
      annotations:
        openshift.io/required-scc: restricted-v2
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchFields:
                  - key: metadata.name
                    operator: In
                    values: [worker-1]
      restartPolicy: Never
      serviceAccountName: default
      automountServiceAccountToken: false
      containers:
        - name: service
          image: python:3.13-slim
          command: [python, '--version']
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
            runAsNonRoot: true
