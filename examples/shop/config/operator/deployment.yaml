apiVersion: apps/v1
kind: Deployment
metadata:
  name: operator
spec:
  selector:
    matchLabels: { app: operator }
  template:
    metadata:
      labels: { app: operator }
    spec:
      serviceAccountName: operator
      securityContext:
        runAsUser: 65532
      containers:
        - name: operator
          image: registry.example/operator:1
          command: [/operator]
