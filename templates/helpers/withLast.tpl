{{/*
The list `all` with the items of `last` moved to its end, as YAML. Each stands for the first item that equals
it, or else for the first with its flag, `mountPath` or `name`. The word after a lone flag goes with that flag.
*/}}
{{- define "<@ prefix @>.withLast" -}}
{{- $all := .all | default list -}}
{{- $staying := until (len $all) -}}
{{- $moved := list -}}
{{- $flag := dict -}}
{{- range $item := .last -}}
  {{- $name := regexFind "^-[^=]*" (toString $item) -}}
  {{- $equal := list -}}
  {{- $named := list -}}
  {{- range $at := $staying -}}
    {{- $other := index $all $at -}}
    {{- if and $flag (not $name) -}}
      {{- if and (eq $at $flag.next) (not (regexMatch "^--?[A-Za-z]" (toString $other))) }}{{ $equal = list $at }}{{ end -}}
    {{- else if eq (toJson $other) (toJson $item) -}}
      {{- $equal = append $equal $at -}}
    {{- else if and (kindIs "map" $item) (kindIs "map" $other) -}}
      {{- $key := hasKey $item "mountPath" | ternary "mountPath" "name" -}}
      {{- if and (hasKey $item $key) (eq (toJson (get $item $key)) (toJson (get $other $key))) }}{{ $named = append $named $at }}{{ end -}}
    {{- else if and $name (eq $name (regexFind "^-[^=]*" (toString $other))) -}}
      {{- $named = append $named $at -}}
    {{- end -}}
  {{- end -}}
  {{- $next := -1 -}}
  {{- with concat $equal $named -}}
    {{- $staying = without $staying (first .) -}}
    {{- $moved = append $moved (first .) -}}
    {{- $next = add1 (first .) -}}
  {{- end -}}
  {{- $flag = regexMatch "^-[^=]*$" (toString $item) | ternary (dict "next" $next) dict -}}
{{- end -}}
{{- $result := list -}}
{{- range concat $staying $moved }}{{ $result = append $result (index $all .) }}{{ end -}}
{{- with $result }}{{ include "<@ prefix @>.yaml" . }}{{ end -}}
{{- end }}
