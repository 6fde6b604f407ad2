{{/*
Leaves a cluster-wide object to the release that has it.
*/}}
{{- define "<@ prefix @>.sharedByReleases" -}}
{{- if and .owner (not .isOurs) }}{{ $_ := set . "isLeftOut" true }}{{ end -}}
{{- end }}
