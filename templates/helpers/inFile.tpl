{{/*
The text for one field of a YAML or JSON file. It is as `written` while the `value` is the file's `own`,
which is a JSON list of one item. Otherwise it is the parts of `new`.
*/}}
{{- define "<@ prefix @>.inFile" -}}
{{- if or (eq (toJson (list .value)) (toJson (fromJsonArray .own))) (and .isNew (kindIs "invalid" .value)) -}}
  {{- .written -}}
{{- else -}}
  {{- join "" .new -}}
{{- end -}}
{{- end }}
