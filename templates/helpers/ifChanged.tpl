{{/*
A value as JSON, or nothing while it is its default. The argument is a list:
the value, then the default as a JSON list of one item.
*/}}
{{- define "<@ prefix @>.ifChanged" -}}
{{- $value := first . -}}
{{- $default := last . | fromJsonArray | first -}}
{{- $areEmpty := and (not $value) (not $default) (has (kindOf $default) (list "map" "slice")) -}}
{{- if not (or $areEmpty (eq (toJson $value) (toJson $default))) }}{{ toJson $value }}{{ end -}}
{{- end }}
