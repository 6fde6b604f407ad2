{{- range .Values.extraObjects }}
---
{{ include "harbour.yaml" . }}
{{- end }}
