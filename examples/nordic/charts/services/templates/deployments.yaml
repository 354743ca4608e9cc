{{- range $name, $service := .Values.services }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {app: {{ $name }}, tenant: nordic}
spec:
  replicas: {{ $service.replicas | default 1 }}
  selector:
    matchLabels: {app: {{ $name }}}
  template:
    metadata:
      labels: {app: {{ $name }}}
    spec:
      containers:
        - name: {{ $name }}
          image: registry.example/nordic/{{ $name }}:{{ $.Values.tag }}
          ports: [{name: http, containerPort: 8080}]
          volumeMounts: [{name: settings, mountPath: /etc/settings}]
          resources:
            requests: {cpu: 100m, memory: 128Mi}
      volumes: [{name: settings, configMap: {name: {{ $.Release.Name }}-settings}}]
{{- end }}
