# What the operator creates on worker-1 for fpga/service.yaml. For sccout's --operands, not to be applied.
apiVersion: batch/v1
kind: Job
metadata:
  name: fpga-worker-1-6fe4c3bad8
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
        openshift.io/required-scc: fpga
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
      serviceAccountName: fpga
      automountServiceAccountToken: false
      containers:
        - name: service
          image: registry.example/fpga-tools:1
          command: [modprobe, dfl-pci]
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
              add: [SYS_MODULE]
            seccompProfile:
              type: RuntimeDefault
            runAsUser: 0
            seLinuxOptions:
              type: spc_t
          volumeMounts:
            - name: host-0
              mountPath: /lib/modules
              readOnly: true
      volumes:
        - name: host-0
          hostPath:
            path: /lib/modules
