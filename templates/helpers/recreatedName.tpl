{{/*
The `name` of the Job that a `file` renders. With `recreate`, it ends in a hash of the Job's spec.
*/}}
{{- define "<@ prefix @>.recreatedName" -}}
{{- if and .recreate (not .root.isHashing) -}}
  {{- $template := dict "Name" (print .root.Template.BasePath "/" .file) "BasePath" .root.Template.BasePath -}}
  {{- $root := set (set (omit .root "isUnpatched") "Template" $template) "isHashing" true -}}
  {{- $job := include $template.Name (set $root "isPlain" true) | splitList "\n---\n" | last | fromYaml -}}
  {{- trunc 54 .name | trimAll "-." }}-{{ omit $job.spec "suspend" | toJson | sha256sum | trunc 8 -}}
{{- else -}}
  {{- .name -}}
{{- end -}}
{{- end }}
