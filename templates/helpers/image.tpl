{{/*
The reference of `image`, a map with registry, repository, tag and digest.
The digest of the default tag would override any other tag, so it is dropped along with that tag.
A repository that starts with a host brings its own registry.
*/}}
{{- define "<@ prefix @>.image" -}}
{{- $tag := include "<@ prefix @>.text" .image.tag -}}
{{- $digest := .image.digest | default "" -}}
{{- if and $tag .defaultDigest (eq $digest .defaultDigest) (ne $tag .defaultTag) }}{{ $digest = "" }}{{ end -}}
{{- $registry := .image.registry -}}
{{- $repository := .image.repository -}}
{{- $host := regexFind "^(localhost|[^/]*[.:][^/]*)/" $repository -}}
{{- if and $host (ne $repository (.defaultRepository | default "")) }}{{ $registry = $host }}{{ $repository = trimPrefix $host $repository }}{{ end -}}
{{- with <@ standard.imageRegistry.of_root @> | default $registry }}{{ trimSuffix "/" . }}/{{ end -}}
{{ $repository }}{{ with $tag }}:{{ . }}{{ end }}{{ with $digest }}@{{ . }}{{ end -}}
{{- end }}
