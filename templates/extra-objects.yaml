{{- range .Values.extraObjects }}
---
{{ include "<@ prefix @>.yaml" . }}
{{- end }}
