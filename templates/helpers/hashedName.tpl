{{/*
A `name` that ends in a hash of its object's content. It gets another if values have made `changes` to that.
*/}}
{{- define "<@ prefix @>.hashedName" -}}
{{- if trim .changes -}}
  {{- regexReplaceAll "-[a-z0-9]{10}$" .name "" }}-{{ print .name .changes | sha256sum | trunc 10 -}}
{{- else -}}
  {{- .name -}}
{{- end -}}
{{- end }}
