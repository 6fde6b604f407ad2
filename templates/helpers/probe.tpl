{{/*
A probe. Helm merges a new handler with the `default` one, and a probe may have only one.
*/}}
{{- define "<@ prefix @>.probe" -}}
{{- $others := omit (pick .probe "exec" "grpc" "httpGet" "tcpSocket") .default | values | compact -}}
{{- include "<@ prefix @>.yaml" (empty $others | ternary .probe (omit .probe .default)) -}}
{{- end }}
