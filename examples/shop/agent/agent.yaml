apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  selector:
    matchLabels: { app: agent }
  template:
    metadata:
      labels: { app: agent }
    spec:
      volumes:
        - name: logs
          hostPath: { path: /var/log }
      containers:
        - name: agent
          image: registry.example/agent:1
          volumeMounts:
            - { name: logs, mountPath: /logs, readOnly: true }
