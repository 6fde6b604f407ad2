{{/*
The items of a list of lists, as YAML. Gives nothing if there are none.
*/}}
{{- define "<@ prefix @>.concat" -}}
{{- $items := list -}}
{{- range . }}{{ $items = concat $items (. | default list) }}{{ end -}}
{{- with $items }}{{ include "<@ prefix @>.yaml" . }}{{ end -}}
{{- end }}
