apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: sample.v1
  annotations:
    alm-examples: |
      [{"apiVersion": "example.com/v1", "kind": "Sample", "metadata": {"name": "a"}, "spec": {"securityContext": {"runAsUser": 1}}}]
spec:
  version: 1.0.0
  description: "A sample.\n"
  installModes:
    - { type: OwnNamespace, supported: true }
    - { type: AllNamespaces, supported: true }
  customresourcedefinitions:
    owned:
      - { name: samples.example.com, kind: Sample, version: v1 }
  webhookdefinitions:
    - type: ValidatingAdmissionWebhook
      generateName: vsample.example.com
      deploymentName: operator
      admissionReviewVersions: [v1]
      sideEffects: None
      rules:
        - { apiGroups: [example.com], resources: [samples] }
  install:
    strategy: deployment
    spec:
      permissions:
        - serviceAccountName: operator
          rules:
            - apiGroups: ['', apps, example.com, rbac.authorization.k8s.io]
              resources: ['*']
              verbs: ['*']
            - apiGroups: [security.openshift.io]
              resources: [securitycontextconstraints]
              resourceNames: [nonroot-v2]
              verbs: [use]
      deployments:
        - name: operator
          spec:
            template:
              spec:
                serviceAccountName: operator
                securityContext: { runAsUser: 1 }
                containers:
                  - name: operator
                    image: operator
                    command: [/manager, --metrics-bind-address=:8443]
                    env:
                      - { name: MODE, value: plain }
