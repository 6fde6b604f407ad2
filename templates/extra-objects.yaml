{{- range <@ standard.extraObjects.code @> }}
---
{{ include "<@ prefix @>.yaml" . }}
{{- end }}
