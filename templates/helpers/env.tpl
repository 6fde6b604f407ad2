{{/* A container's variables. `own` is the YAML list that the chart sets. Each of `given` replaces its namesake in place, or is
appended, and null removes one. Those of `common` are added if neither has their names. Both are maps by name, or lists as in a pod.
Nothing here grows a list, which would take quadratic time. */}}
{{- define "<@ prefix @>.env" -}}
{{- $own := print (.own | default "[]") "\n" | fromYamlArray -}}
{{- if or .given .common -}}
  {{- $all := dict -}}
  {{- $order := dict -}}
  {{- range $position, $variable := $own -}}
    {{- $entry := dict "variable" $variable "position" $position -}}
    {{- $_ := set $order (printf "%09d" $position) $entry -}}
    {{- $name := toString $variable.name -}}
    {{- if hasKey $all $name }}{{ $_ := set $entry "first" (index $all $name) }}{{ else }}{{ $_ := set $all $name $entry }}{{ end -}}
  {{- end -}}
  {{- range $layer, $variables := list .common .given -}}
    {{- range $name, $value := has (kindOf $variables) (list "map" "slice") | ternary $variables list -}}
      {{- if kindIs "slice" $variables }}{{ $name = required "each variable in a list needs its name" $value.name }}{{ end -}}
      {{- $name = toString $name -}}
      {{- if not (hasKey $all $name) -}}
        {{- $_ := set $all $name (dict "isNew" true "position" (len $order)) -}}
        {{- $_ := set $order (printf "%09d" (len $order)) (index $all $name) -}}
      {{- end -}}
      {{- $entry := index $all $name -}}
      {{- if or $layer $entry.isNew -}}
        {{- $fields := kindIs "map" $value | ternary $value (dict "value" $value) -}}
        {{- $variable := dict "name" $name "value" (include "<@ prefix @>.text" $fields.value) -}}
        {{- with $fields.valueFrom }}{{ $variable = dict "name" $name "valueFrom" . }}{{ end -}}
        {{- $_ := set (set $entry "isGiven" true) "variable" (kindIs "invalid" $value | ternary dict $variable) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $state := dict "all" $all "separator" "" -}}
  {{- range $order -}}
    {{- if not (.first).isGiven }}{{ template "<@ prefix @>.envEntry" (dict "entry" . "state" $state) }}{{ end -}}
  {{- end -}}
{{- else if $own -}}
  {{- include "<@ prefix @>.yaml" $own -}}
{{- end -}}
{{- end }}

{{/* One of those variables, after the ones that it uses as $(NAME). The chart's own keep their order among themselves. This uses
`template`, since Helm limits how deep `include` may go. */}}
{{- define "<@ prefix @>.envEntry" -}}
{{- $entry := .entry -}}
{{- $state := .state -}}
{{- if and $entry.variable (not $entry.isDone) -}}
  {{- $_ := set $entry "isDone" true -}}
  {{- range regexFindAll `\$\$|\$\([^)]+\)` (toString $entry.variable.value) -1 -}}
    {{- with index $state.all (trimPrefix "$(" . | trimSuffix ")") -}}
      {{- if or $entry.isGiven .isNew (lt .position $entry.position) -}}
        {{- template "<@ prefix @>.envEntry" (dict "entry" . "state" $state) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $state.separator }}{{ include "<@ prefix @>.yaml" (list $entry.variable) -}}
  {{- $_ := set $state "separator" "\n" -}}
{{- end -}}
{{- end }}
