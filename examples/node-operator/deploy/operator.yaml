apiVersion: v1
kind: ServiceAccount
metadata:
  name: node-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: node-operator
spec:
  # One at a time, so it needs no leader election.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: node-operator }
  template:
    metadata:
      labels: { app.kubernetes.io/name: node-operator }
      annotations: { openshift.io/required-scc: restricted-v2 }
    spec:
      serviceAccountName: node-operator
      containers:
        - name: operator
          image: registry.example/node-operator:1
          env:
            - name: WATCH_NAMESPACE
              valueFrom:
                fieldRef: { fieldPath: metadata.namespace }
          resources:
            requests: { cpu: 10m, memory: 128Mi }
            limits: { memory: 512Mi }
          # No UID: OpenShift assigns one from the namespace's range.
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
