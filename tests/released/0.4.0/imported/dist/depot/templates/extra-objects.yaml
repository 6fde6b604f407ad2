{{- include "depot.restoreGroups" $ }}
{{- range .Values.extraObjects }}
---
{{ include "depot.yaml" . }}
{{- end }}
