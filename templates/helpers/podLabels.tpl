{{/*
The labels that a pod gains: <@ standard.commonLabels.key @>, then `extra`, then those of `selector`, less those named in `own`.
*/}}
{{- define "<@ prefix @>.podLabels" -}}
{{- include "<@ prefix @>.strings" (dict "common" (list <@ standard.commonLabels.of_root @> .extra) "extra" .selector "own" .own) -}}
{{- end }}
