{{- range .Values.extraObjects }}
---
{{ include "parcel-operator.yaml" . }}
{{- end }}
