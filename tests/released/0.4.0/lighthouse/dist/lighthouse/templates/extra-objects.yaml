{{- include "lighthouse.restoreGroups" $ }}
{{- range .Values.extraObjects }}
---
{{ include "lighthouse.yaml" . }}
{{- end }}
