# The build checks and audits this, to have bytecode for the code that most runs need.
apiVersion: apps/v1
kind: Deployment
metadata: { name: sample }
spec:
  template:
    spec:
      containers:
        - { name: app, image: app, securityContext: { runAsUser: 1 } }
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: sample.v1
spec:
  description: |
    A sample.
  installModes:
    - { type: OwnNamespace, supported: true }
    - { type: AllNamespaces, supported: true }
  customresourcedefinitions:
    owned:
      - name: samples.example.com
  install:
    strategy: deployment
    spec:
      permissions:
        - serviceAccountName: operator
          rules:
            - apiGroups: ['', apps, rbac.authorization.k8s.io]
              resources: ['*']
              verbs: ['*']
      deployments:
        - name: operator
          spec:
            template:
              spec:
                serviceAccountName: operator
                containers:
                  - name: operator
                    image: operator
