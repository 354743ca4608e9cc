{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "verifier.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ merge (include "verifier.labels" . | fromYaml) .Values.prometheusRule.labels | toJson }}
spec:
  {{- .Files.Get "prometheus/alerts.yaml" | required "The chart has lost prometheus/alerts.yaml." | nindent 2 }}
{{- end }}
