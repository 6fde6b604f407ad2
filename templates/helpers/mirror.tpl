{{/*
A whole image `reference`, moved to <@ standard.imageRegistry.key @> if that is set.
*/}}
{{- define "<@ prefix @>.mirror" -}}
{{- with <@ standard.imageRegistry.of_root @> -}}
  {{- trimSuffix "/" . }}/{{ regexReplaceAll "^(localhost|[^/]*[.:][^/]*)/" $.reference "" -}}
{{- else -}}
  {{- .reference -}}
{{- end -}}
{{- end }}
