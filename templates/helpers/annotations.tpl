{{/*
The annotations that an object gains: global.commonAnnotations, then `extra`, less those named in `own`.
*/}}
{{- define "<@ prefix @>.annotations" -}}
{{- include "<@ prefix @>.strings" (dict "common" (list (.root.Values.global).commonAnnotations) "extra" .extra "own" .own) -}}
{{- end }}
