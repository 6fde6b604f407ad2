{{/*
An update strategy. Helm merges a new type with the default rollingUpdate, which it may not have.
*/}}
{{- define "<@ prefix @>.strategy" -}}
{{- include "<@ prefix @>.yaml" (has .type (list "Recreate" "OnDelete") | ternary (omit . "rollingUpdate") .) -}}
{{- end }}
