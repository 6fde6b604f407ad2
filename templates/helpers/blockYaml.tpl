{{/*
A map as YAML in which text of several lines stays readable, unless Helm would damage it so.
A comment at the end keeps Helm from trimming the final newline of such a text.
*/}}
{{- define "<@ prefix @>.blockYaml" -}}
{{- $text := toYaml . -}}
{{- if ne (toJson (fromYaml (trim $text))) (toJson .) }}{{ $text = print $text "\n#" }}{{ end -}}
{{- if and (eq (toJson (fromYaml $text)) (toJson .)) (not (contains "<no value>" $text)) -}}
  {{- $text -}}
{{- else -}}
  {{- include "<@ prefix @>.yaml" . -}}
{{- end -}}
{{- end }}
