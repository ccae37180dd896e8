# The build checks and audits this folder, to have bytecode for the code that most runs need.
apiVersion: apps/v1
kind: Deployment
metadata: { name: sample }
spec:
  template:
    spec:
      containers:
        - { name: app, image: app, securityContext: { runAsUser: 1 } }
