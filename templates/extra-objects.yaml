{{- include "<@ prefix @>.restoreGroups" $ }}
{{- range <@ standard.extraObjects.code @> }}
---
{{ include "<@ prefix @>.yaml" . }}
{{- end }}
