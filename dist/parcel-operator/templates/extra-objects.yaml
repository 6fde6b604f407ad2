{{- include "parcel-operator.restoreGroups" $ }}
{{- range .Values.extraObjects }}
---
{{ include "parcel-operator.yaml" . }}
{{- end }}
