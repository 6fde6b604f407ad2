{{/*
A container's variables. `own` is the YAML list that the chart sets, and `given` the map from the
values: each of those replaces its namesake in place, or is appended. Null removes one.
*/}}
{{- define "<@ prefix @>.env" -}}
{{- $given := .given | default dict -}}
{{- $own := .own | default "[]" | fromYamlArray -}}
{{- range keys $given | sortAlpha }}{{ $own = append $own (dict "name" .) }}{{ end -}}
{{- $variables := list -}}
{{- $done := dict -}}
{{- range $own -}}
  {{- $name := toString .name -}}
  {{- $value := index $given $name -}}
  {{- if not (hasKey $given $name) -}}
    {{- $variables = append $variables . -}}
  {{- else if not (or (hasKey $done $name) (kindIs "invalid" $value)) -}}
    {{- $_ := set $done $name true -}}
    {{- $fields := kindIs "map" $value | ternary $value (dict "value" $value) -}}
    {{- if $fields.valueFrom -}}
      {{- $variables = append $variables (dict "name" $name "valueFrom" $fields.valueFrom) -}}
    {{- else -}}
      {{- $variables = append $variables (dict "name" $name "value" (include "<@ prefix @>.text" $fields.value)) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- with $variables }}{{ include "<@ prefix @>.yaml" . }}{{ end -}}
{{- end }}
