apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: shop.v1.5.0
spec:
  version: 1.5.0
  installModes:
    - { type: OwnNamespace, supported: true }
    - { type: AllNamespaces, supported: true }
  install:
    strategy: deployment
    spec:
      permissions:
        - serviceAccountName: operator
          rules:
            - { apiGroups: [''], resources: [configmaps], verbs: [get, list] }
      clusterPermissions:
        - serviceAccountName: operator
          rules:
            - { apiGroups: [''], resources: [secrets], verbs: [get] }
      deployments:
        - name: operator
          spec:
            selector:
              matchLabels: { app: operator }
            template:
              metadata:
                labels: { app: operator }
              spec:
                serviceAccountName: operator
                containers:
                  - { name: operator, image: 'registry.example/operator:1.5.0', command: [/operator] }
