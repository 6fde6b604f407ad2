{{/*
A string, number or boolean as text. toString would print a million as 1e+06.
*/}}
{{- define "<@ prefix @>.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else if not (kindIs "invalid" .) }}{{ toJson . }}{{ end -}}
{{- end }}
