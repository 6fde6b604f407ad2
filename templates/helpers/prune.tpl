{{/*
Takes a map and a content, and removes each field with that content from the map and the maps within it.
*/}}
{{- define "<@ prefix @>.prune" -}}
{{- range $key, $value := first . -}}
  {{- if kindIs "map" $value -}}
    {{- include "<@ prefix @>.prune" (list $value (last $)) -}}
  {{- else if deepEqual $value (last $) -}}
    {{- $_ := unset (first $) $key -}}
  {{- end -}}
{{- end -}}
{{- end }}
