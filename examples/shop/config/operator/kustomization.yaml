resources:
  - deployment.yaml
  - rbac.yaml
