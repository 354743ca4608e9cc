apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "verifier.metadata" . | nindent 2 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
automountServiceAccountToken: false
