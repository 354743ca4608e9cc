apiVersion: v1
kind: ConfigMap
metadata:
  name: flags
  namespace: default
data:
  banner: old
