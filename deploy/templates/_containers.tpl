{{- define "verifier.restricted" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end -}}

{{- define "verifier.server" -}}
{{- $name := include "verifier.name" . -}}
{{- $host := printf "%s.%s" $name .Release.Namespace -}}
{{- $hosts := list $name $host (printf "%s.svc" $host) (printf "%s.svc.%s" $host .Values.clusterDomain) -}}
{{- $folder := ternary "/project/git/current" "/project" (not (empty .Values.project.git.url)) -}}
name: verifier
image: {{ required "Set `image` to the image that you built from the Containerfile." .Values.image | quote }}
args:
  - serve
  - {{ printf "--listen=%s:8080" (ternary "[::]" "0.0.0.0" .Values.ipv6) | quote }}
  - {{ printf "--project=%s/%s" $folder .Values.project.file | quote }}
  - --access=/etc/verifier/access/access.yaml
  {{- range concat $hosts .Values.allowHosts }}
  - {{ printf "--allow-host=%s" . | quote }}
  {{- end }}
  {{- with .Values.url }}
  - {{ printf "--url=%s" . | quote }}
  {{- end }}
  {{- range .Values.tenants }}
  - {{ printf "--tenant=%s" . | quote }}
  {{- end }}
  {{- range $key, $value := .Values.labels }}
  - {{ printf "--label=%s=%s" $key $value | quote }}
  {{- end }}
  {{- range .Values.environments }}
  - {{ quote . }}
  {{- end }}
env:
  {{- $own := dict "HOME" "/tmp" "XDG_STATE_HOME" "/var/lib/verifier/state" "XDG_CACHE_HOME" "/var/cache/verifier" }}
  {{- $_ := set $own "VERIFIER_SPOOL" "/var/lib/verifier/spool" }}
  {{- $_ := set $own "VERIFIER_ACTOR" (printf "system:serviceaccount:%s:%s" .Release.Namespace $name) }}
  {{- range $key, $value := mergeOverwrite $own .Values.variables }}
  - {name: {{ quote $key }}, value: {{ quote $value }}}
  {{- end }}
{{- with .Values.secretVariables }}
envFrom:
  {{- range . }}
  - secretRef: {name: {{ quote . }}}
  {{- end }}
{{- end }}
ports:
  - {name: http, containerPort: 8080}
startupProbe:
  httpGet: {path: /healthz, port: http}
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 90
readinessProbe:
  httpGet: {path: /healthz, port: http}
  timeoutSeconds: 5
livenessProbe:
  httpGet: {path: /healthz, port: http}
  periodSeconds: 20
  timeoutSeconds: 10
  failureThreshold: 6
resources: {{ toJson .Values.resources }}
securityContext:
  {{- include "verifier.restricted" . | nindent 2 }}
volumeMounts:
  - {name: project, mountPath: /project, readOnly: true}
  - {name: access, mountPath: /etc/verifier/access, readOnly: true}
  - {name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
  - {name: state, mountPath: /var/lib/verifier}
  - {name: cache, mountPath: /var/cache/verifier}
  - {name: tmp, mountPath: /tmp}
  {{- range $index, $secret := .Values.secretFiles }}
  - {name: secret-{{ $index }}, mountPath: {{ printf "/etc/verifier/secrets/%s" $secret | quote }}, readOnly: true}
  {{- end }}
{{- end -}}

{{- define "verifier.gitSync" -}}
{{- $git := .Values.project.git -}}
name: git-sync
image: {{ required "Set `project.git.image` to an image of git-sync 4." $git.image | quote }}
restartPolicy: Always
args:
  - {{ printf "--repo=%s" $git.url | quote }}
  - {{ printf "--ref=%s" $git.ref | quote }}
  {{- /* The volume itself belongs to root, and git refuses a repository that another user owns. */}}
  - --root=/project/git
  - --link=current
  - --period={{ $git.period }}
  - --depth={{ int $git.depth }}
  - --max-failures={{ int $git.maxFailures }}
  {{- /* A render that has begun may still read the previous checkout. */}}
  - --stale-worktree-timeout=10m
  - --http-bind=:8081
  {{- if $git.sshSecret }}
  - --ssh-key-file=/etc/git-secret/identity
  - --ssh-known-hosts-file=/etc/git-secret/known_hosts
  {{- end }}
{{- with $git.httpsSecret }}
env:
  - {name: GITSYNC_USERNAME, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: username}}}
  - {name: GITSYNC_PASSWORD, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: password}}}
{{- end }}
{{- /* It answers 200 once it has fetched. So the server waits for the checkout, and a stale one makes the Pod unready. */}}
startupProbe:
  httpGet: {path: /, port: 8081}
  periodSeconds: 2
  failureThreshold: 300
readinessProbe:
  httpGet: {path: /, port: 8081}
resources: {{ toJson $git.resources }}
securityContext:
  {{- include "verifier.restricted" . | nindent 2 }}
volumeMounts:
  - {name: project, mountPath: /project}
  - {name: git-tmp, mountPath: /tmp}
  {{- if $git.sshSecret }}
  - {name: git-ssh, mountPath: /etc/git-secret, readOnly: true}
  {{- end }}
{{- end -}}
