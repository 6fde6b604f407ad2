{{/*
The reference of `image`, a map with registry, repository, tag and digest.
The digest of the default tag would override any other tag, so it is dropped along with that tag.
With neither a tag nor a digest, the defaults hold. A repository that starts with a host brings its own registry.
An image that `staysPut` has its registry in another setting, so no mirror applies.
*/}}
{{- define "<@ prefix @>.image" -}}
{{- $tag := include "<@ prefix @>.text" .image.tag -}}
{{- $digest := .image.digest | default "" -}}
{{- if and $tag .defaultDigest (eq $digest .defaultDigest) (ne $tag .defaultTag) }}{{ $digest = "" }}{{ end -}}
{{- if not (or $tag $digest) }}{{ $tag = .defaultTag }}{{ $digest = and (not $tag) .defaultDigest }}{{ end -}}
{{- $registry := .image.registry | default "" -}}
{{- $repository := .image.repository -}}
{{- $host := regexFind "^(localhost|[^/]*[.:][^/]*)/" $repository -}}
{{- if and $host (ne $repository (.defaultRepository | default "")) }}{{ $registry = $host }}{{ $repository = trimPrefix $host $repository }}{{ end -}}
{{- $name := list (trimSuffix "/" $registry) $repository | compact | join "/" -}}
{{- if not .staysPut -}}
  {{- $mirrored := include "<@ prefix @>.inMirror" (dict "root" .root "reference" $name) -}}
  {{- with <@ standard.imageRegistry.of_root @> }}{{ $name = print (trimSuffix "/" .) "/" $repository }}{{ end -}}
  {{- $name = $mirrored | default $name -}}
{{- end -}}
{{ $name }}{{ with $tag }}:{{ . }}{{ end }}{{ with $digest }}@{{ . }}{{ end -}}
{{- end }}
