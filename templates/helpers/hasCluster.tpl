{{/*
Text if Helm can ask a cluster, and nothing under `helm template` or Argo CD. Takes the top-level context.
*/}}
{{- define "<@ prefix @>.hasCluster" -}}
{{- if not (hasKey . "hasCluster") }}{{ $_ := set . "hasCluster" (lookup "v1" "ConfigMap" .Release.Namespace "") }}{{ end -}}
{{- if .hasCluster }}true{{ end -}}
{{- end }}
