annotations:
  operators.operatorframework.io.bundle.mediatype.v1: registry+v1
  com.redhat.openshift.versions: 'v4.12'
