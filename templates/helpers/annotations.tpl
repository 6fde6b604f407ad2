{{/*
The annotations that an object gains: <@ standard.commonAnnotations.key @>, then `extra`, less those named in `own`.
*/}}
{{- define "<@ prefix @>.annotations" -}}
{{- include "<@ prefix @>.strings" (dict "common" (list <@ standard.commonAnnotations.of_root @>) "extra" .extra "own" .own) -}}
{{- end }}
