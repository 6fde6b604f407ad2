{{/*
The `field` within the map `in` of an object as the cluster has it now, as text.
Gives nothing on a first install, or without a cluster.
*/}}
{{- define "<@ prefix @>.liveField" -}}
{{- include "<@ prefix @>.text" (lookup .apiVersion .kind .namespace .name | dig .in .field "") -}}
{{- end }}
