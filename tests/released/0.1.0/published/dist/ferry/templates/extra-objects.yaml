{{- range .Values.extraObjects }}
---
{{ include "ferry.yaml" . }}
{{- end }}
