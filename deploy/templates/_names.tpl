{{- define "verifier.name" -}}
{{- if contains "verifier" .Release.Name -}}
{{ .Release.Name }}
{{- else -}}
{{ .Release.Name }}-verifier
{{- end -}}
{{- end -}}

{{- define "verifier.selector" -}}
app.kubernetes.io/name: verifier
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "verifier.labels" -}}
{{ include "verifier.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "verifier.metadata" -}}
name: {{ include "verifier.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "verifier.labels" . | nindent 2 }}
{{- end -}}
