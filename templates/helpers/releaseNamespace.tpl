{{/*
Helm 3 fails if a chart creates the namespace of its own release.
*/}}
{{- define "<@ prefix @>.releaseNamespace" -}}
{{- if and (not .isHelm4) (not .live) (eq .object.metadata.name .root.Release.Namespace) }}{{ $_ := set . "isLeftOut" true }}{{ end -}}
{{- end }}
