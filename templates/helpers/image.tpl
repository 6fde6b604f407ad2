{{/*
The reference of `image`, a map with registry, repository, tag and digest.
The digest of the default tag would override any other tag, so it is dropped along with that tag.
*/}}
{{- define "<@ prefix @>.image" -}}
{{- $tag := include "<@ prefix @>.text" .image.tag -}}
{{- $digest := .image.digest | default "" -}}
{{- if and $tag .defaultDigest (eq $digest .defaultDigest) (ne $tag .defaultTag) }}{{ $digest = "" }}{{ end -}}
{{- with (.root.Values.global).imageRegistry | default .image.registry }}{{ trimSuffix "/" . }}/{{ end -}}
{{ .image.repository }}{{ with $tag }}:{{ . }}{{ end }}{{ with $digest }}@{{ . }}{{ end -}}
{{- end }}
