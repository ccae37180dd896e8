# For kube-apiserver's --audit-policy-file. `sccout generate rbac` finds some rights only in the bodies of requests.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  # These bodies hold credentials.
  - level: Metadata
    userGroups: [system:serviceaccounts]
    resources:
      - { group: '', resources: [secrets, configmaps] }
      - { group: authentication.k8s.io }
  - level: Request
    userGroups: [system:serviceaccounts]
