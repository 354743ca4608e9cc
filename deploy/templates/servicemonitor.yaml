{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "verifier.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ merge (include "verifier.labels" . | fromYaml) .Values.serviceMonitor.labels | toJson }}
spec:
  selector:
    matchLabels:
      {{- include "verifier.selector" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      authorization:
        credentials:
          name: {{ required "Set `serviceMonitor.tokenSecret`, since /metrics needs a token." .Values.serviceMonitor.tokenSecret | quote }}
          key: token
      # A Pod whose checkout is stale is not ready. Its metrics must then go missing, and not stay green.
      relabelings:
        - {action: keep, sourceLabels: [__meta_kubernetes_pod_ready], regex: "true"}
{{- end }}
