{{- /* Fails unless the rule only reads, and names what it reads. */ -}}
{{- define "verifier.checkRule" -}}
{{- $again := "Use what `verifier observe NAME --role --watch` prints." -}}
{{- if not (and .rule.verbs .rule.apiGroups .rule.resources) -}}
  {{- fail (printf "%s has a rule without verbs, apiGroups or resources. %s" .place $again) -}}
{{- end -}}
{{- range without .rule.verbs "get" "list" "watch" -}}
  {{- fail (printf "%s grants the verb `%s`, but only get, list and watch are allowed. %s" $.place . $again) -}}
{{- end -}}
{{- /* `get` on a subresource such as pods/exec or nodes/proxy can run commands, and a wildcard includes those. */ -}}
{{- range concat .rule.apiGroups .rule.resources -}}
  {{- if regexMatch "[*/]" . -}}
    {{- fail (printf "%s names `%s`, but no wildcard or subresource is allowed. %s" $.place . $again) -}}
  {{- end -}}
{{- end -}}
{{- if and (has "" .rule.apiGroups) (has "secrets" .rule.resources) (not .allowSecrets) -}}
  {{- fail (printf "%s reads Secrets. Set `rbac.allowSecrets`, or leave Secrets out of the environment and print its role again." .place) -}}
{{- end -}}
{{- end -}}
