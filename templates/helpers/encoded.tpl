{{/*
A map with each value in base64, as JSON. Nulls are left out.
*/}}
{{- define "<@ prefix @>.encoded" -}}
{{- $encoded := dict -}}
{{- range $key, $value := . -}}
  {{- if not (kindIs "invalid" $value) }}{{ $_ := set $encoded $key (include "<@ prefix @>.text" $value | b64enc) }}{{ end -}}
{{- end -}}
{{- toJson $encoded -}}
{{- end }}
