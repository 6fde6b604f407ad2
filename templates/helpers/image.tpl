{{/*
An image reference, from a map with registry, repository, tag and digest.
*/}}
{{- define "<@ prefix @>.image" -}}
{{- with .registry }}{{ . }}/{{ end -}}
{{- .repository -}}
{{- /* A tag that is written as a number would print as 2.0250101e+07. */ -}}
{{- if kindIs "string" .tag }}{{ with .tag }}:{{ . }}{{ end }}{{ else if not (kindIs "invalid" .tag) }}:{{ toJson .tag }}{{ end -}}
{{- with .digest }}@{{ . }}{{ end -}}
{{- end }}
