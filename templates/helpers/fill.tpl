{{/*
`value` as JSON, with each key of `with` replaced by its text. Unlike tpl, this runs no code.
*/}}
{{- define "<@ prefix @>.fill" -}}
{{- $json := toJson .value -}}
{{- range $placeholder, $text := .with -}}
  {{- $json = replace $placeholder (toJson $text | trimPrefix `"` | trimSuffix `"`) $json -}}
{{- end -}}
{{- $json -}}
{{- end }}
