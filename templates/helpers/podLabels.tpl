{{/*
The labels that a pod gains: global.commonLabels, then `extra`, then those of `selector`, less those named in `own`.
*/}}
{{- define "<@ prefix @>.podLabels" -}}
{{- include "<@ prefix @>.strings" (dict "common" (list (.root.Values.global).commonLabels .extra) "extra" .selector "own" .own) -}}
{{- end }}
