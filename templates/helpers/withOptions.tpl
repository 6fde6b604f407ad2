{{/*
Puts the values into .Effective, once for all templates, with the defaults that the options give them.
*/}}
{{- define "<@ prefix @>.withOptions" -}}
{{- if not (hasKey . "Effective") -}}
  {{- include "<@ prefix @>.restoreGroups" . -}}
  {{- $values := deepCopy .Values -}}
  {{- range include "<@ prefix @>.optionDefaults" . | default "[]" | fromYamlArray -}}
    {{- $group := $values -}}
    {{- range initial .key }}{{ $group = index $group . }}{{ end -}}
    {{- include "<@ prefix @>.withNewDefault" (dict "group" $group "key" (last .key) "default" .default "current" .current) -}}
  {{- end -}}
  {{- $_ := set . "Effective" $values -}}
{{- end -}}
{{- end }}

{{/*
Changes a `key` of a `group` from its `default` to what is `current`, wherever the installer has left it
unchanged. As in Helm, maps are taken key by key, and lists as a whole. So is a map that an option removes.
*/}}
{{- define "<@ prefix @>.withNewDefault" -}}
{{- $given := index .group .key -}}
{{- $default := .default | default dict -}}
{{- $current := .current -}}
{{- if eq (toJson $given) (toJson .default) -}}
  {{- $_ := set .group .key .current -}}
  {{- if kindIs "invalid" .current }}{{ $_ := unset .group .key }}{{ end -}}
{{- else if and (kindIs "map" $given) (kindIs "map" $default) (kindIs "map" $current) -}}
  {{- range keys $default $current | uniq -}}
    {{- include "<@ prefix @>.withNewDefault" (dict "group" $given "key" . "default" (index $default .) "current" (index $current .)) -}}
  {{- end -}}
{{- end -}}
{{- end }}
