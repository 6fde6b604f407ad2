{{- range .Values.extraObjects }}
---
{{ include "canal.yaml" . }}
{{- end }}
