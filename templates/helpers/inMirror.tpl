{{/*
An image `reference` in the mirror that <@ standard.imageMirrors.key @> has for its registry, or nothing if there is none.
Docker Hub fills in library/ for its official images, and a mirror does not.
*/}}
{{- define "<@ prefix @>.inMirror" -}}
<%- if standard.imageMirrors.is_offered %>
{{- with $mirrors := <@ standard.imageMirrors.of_root @> -}}
  {{- $host := regexFind "^(localhost|[^/]*[.:][^/]*)/" $.reference -}}
  {{- $path := trimPrefix $host $.reference -}}
  {{- $isHub := regexMatch `^((index\.|registry-1\.)?docker\.io/)?$` $host -}}
  {{- with get $mirrors (trimSuffix "/" $host) | default (and $isHub (get $mirrors "docker.io")) -}}
    {{- trimSuffix "/" . }}/{{ if and $isHub $path (not (contains "/" $path)) }}library/{{ end }}{{ $path -}}
  {{- end -}}
{{- end -}}
<%- endif %>
{{- end }}
