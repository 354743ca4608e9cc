apiVersion: v1
kind: Service
metadata:
  {{- include "verifier.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "verifier.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
