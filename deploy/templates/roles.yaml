{{- /* The rules of all environments are gathered by namespace. Those of the whole cluster have the empty name. */}}
{{- $rules := dict }}
{{- range $environment, $text := .Values.rbac.roles }}
  {{- $place := printf "`rbac.roles.%s`" $environment }}
  {{- $found := false }}
  {{- range regexSplit "(?m)^---\\s*$" $text -1 }}
    {{- $role := fromYaml . }}
    {{- if has $role.kind (list "Role" "ClusterRole") }}
      {{- $found = true }}
      {{- $namespace := "" }}
      {{- if eq $role.kind "Role" }}
        {{- $namespace = required (printf "%s has a Role without a namespace." $place) (dig "metadata" "namespace" "" $role) }}
      {{- end }}
      {{- range $role.rules }}
        {{- include "verifier.checkRule" (dict "rule" . "place" $place "allowSecrets" $.Values.rbac.allowSecrets) }}
        {{- $_ := set $rules $namespace (append (get $rules $namespace | default list) . | uniq) }}
      {{- end }}
    {{- else if and $role (not (has $role.kind (list "RoleBinding" "ClusterRoleBinding"))) }}
      {{- fail (printf "%s holds something that is no role. Pass the file with --set-file." $place) }}
    {{- end }}
  {{- end }}
  {{- if not $found }}
    {{- fail (printf "%s holds no role." $place) }}
  {{- end }}
{{- end }}

{{- /* Releases in different namespaces may have the same name. */}}
{{- $name := printf "%s:%s" .Release.Namespace (include "verifier.name" .) }}
{{- range $namespace, $granted := $rules }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
{{- $metadata := dict "name" $name "labels" (include "verifier.labels" $ | fromYaml) }}
{{- if $namespace }}
{{- $_ := set $metadata "namespace" $namespace }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- toYaml $granted | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "verifier.name" $ }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
