{{- range .Values.extraObjects }}
---
{{ include "harbour-crds.yaml" . }}
{{- end }}
