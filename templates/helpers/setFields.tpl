{{/*
The entries of a map that are set, as YAML. Null and an empty map or list are not; zero and false are.
*/}}
{{- define "<@ prefix @>.setFields" -}}
{{- $fields := dict -}}
{{- range $name, $value := . -}}
  {{- if or $value (not (has (kindOf $value) (list "invalid" "map" "slice"))) }}{{ $_ := set $fields $name $value }}{{ end -}}
{{- end -}}
{{- with $fields }}{{ include "<@ prefix @>.yaml" . }}{{ end -}}
{{- end }}
