{{/*
A probe. Helm merges a new handler with the `default` one, and a probe may have only one.
`port` has the port of the default handler, and the one that this has moved to.
*/}}
{{- define "<@ prefix @>.probe" -}}
{{- $others := omit (pick .probe "exec" "grpc" "httpGet" "tcpSocket") .default | values | compact -}}
{{- $probe := empty $others | ternary .probe (omit .probe .default) | deepCopy -}}
{{- range and .port (pick $probe "grpc" "httpGet" "tcpSocket" | values | compact) -}}
  {{- if eq (toJson .port) (toJson (first $.port)) }}{{ $_ := set . "port" (last $.port) }}{{ end -}}
{{- end -}}
{{- with and .port ($probe.exec).command -}}
  {{- $old := printf `(localhost|127\.0\.0\.1|\[::1\]):%d\b` (first $.port) -}}
  {{- $_ := set $probe.exec "command" (printf "${1}:%d" (last $.port | int64) | regexReplaceAll $old (toJson .) | fromJsonArray) -}}
{{- end -}}
{{- include "<@ prefix @>.yaml" $probe -}}
{{- end }}
