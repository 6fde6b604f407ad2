{{/*
A whole image `reference`, moved to global.imageRegistry if that is set.
*/}}
{{- define "<@ prefix @>.mirror" -}}
{{- with (.root.Values.global).imageRegistry -}}
  {{- trimSuffix "/" . }}/{{ regexReplaceAll "^(localhost|[^/]*[.:][^/]*)/" $.reference "" -}}
{{- else -}}
  {{- .reference -}}
{{- end -}}
{{- end }}
