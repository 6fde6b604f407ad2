{{/*
A whole image `reference`, moved to the mirror of its registry, or else to <@ standard.imageRegistry.key @> if that is set.
*/}}
{{- define "<@ prefix @>.mirror" -}}
{{- $mirrored := include "<@ prefix @>.inMirror" . -}}
{{- if $mirrored -}}
  {{- $mirrored -}}
{{- else if <@ standard.imageRegistry.of_root @> -}}
  {{- trimSuffix "/" <@ standard.imageRegistry.of_root @> }}/{{ regexReplaceAll "^(localhost|[^/]*[.:][^/]*)/" .reference "" -}}
{{- else -}}
  {{- .reference -}}
{{- end -}}
{{- end }}
