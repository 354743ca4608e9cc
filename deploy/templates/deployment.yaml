{{- $git := .Values.project.git }}
{{- $configMap := .Values.project.configMap }}
{{- if eq (empty $git.url) (empty $configMap.name) }}
{{- fail "Set either `project.git.url` or `project.configMap.name`." }}
{{- end }}
{{- if regexMatch "(?i)^https?://[^/]*@" $git.url }}
{{- fail "`project.git.url` holds a user or a password. Put them into a Secret, and name it in `project.git.httpsSecret`." }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "verifier.metadata" . | nindent 2 }}
spec:
  # The volume holds the state of one server, so the old Pod ends before the new one starts.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "verifier.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{ merge (include "verifier.labels" . | fromYaml) .Values.podLabels | toJson }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "verifier.name" . }}
      # The token is mounted below, for the server alone.
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
        # Otherwise each start would open the keys and the ledger to the group.
        fsGroupChangePolicy: OnRootMismatch
        {{- range $key, $id := .Values.podSecurityContext }}
        {{- if $id }}
        {{ $key }}: {{ int $id }}
        {{- end }}
        {{- end }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $key, $value := pick .Values "nodeSelector" "tolerations" "affinity" }}
      {{- with $value }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      {{- if $git.url }}
      initContainers:
        - {{ include "verifier.gitSync" . | indent 10 | trim }}
      {{- end }}
      containers:
        - {{ include "verifier.server" . | indent 10 | trim }}
      volumes:
        {{- if $git.url }}
        - {name: project, emptyDir: {}}
        - {name: git-tmp, emptyDir: {}}
        {{- with $git.sshSecret }}
        - {name: git-ssh, secret: {secretName: {{ quote . }}, defaultMode: 288}} # 0440
        {{- end }}
        {{- else }}
        - name: project
          configMap:
            name: {{ quote $configMap.name }}
            {{- with $configMap.items }}
            items: {{ toJson . }}
            {{- end }}
        {{- end }}
        - name: access
          secret:
            secretName: {{ required "Set `access.secret` to the Secret that holds the access rules." .Values.access.secret | quote }}
            items:
              - {key: {{ quote .Values.access.key }}, path: access.yaml}
        - name: token
          projected:
            sources:
              - serviceAccountToken: {path: token, expirationSeconds: 3600}
              - configMap:
                  name: kube-root-ca.crt
                  items:
                    - {key: ca.crt, path: ca.crt}
        - name: state
          {{- if .Values.persistence.enabled }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (include "verifier.name" .) | quote }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - {name: cache, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        {{- range $index, $secret := .Values.secretFiles }}
        - {name: secret-{{ $index }}, secret: {secretName: {{ quote $secret }}}}
        {{- end }}
