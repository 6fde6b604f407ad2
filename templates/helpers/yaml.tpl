{{/*
A map without its nulls, or a list, as YAML. Helm would damage some strings that toYaml prints (it trims final
newlines and deletes "<no value>"), so entries that hold unusual characters are written as JSON instead.
*/}}
{{- define "<@ prefix @>.yaml" -}}
{{- $content := . -}}
{{- if and (kindIs "map" .) (contains `":null` (toJson .)) -}}
  {{- $content = deepCopy . -}}
  {{- include "<@ prefix @>.prune" (list $content nil) -}}
{{- end -}}
{{- if not (regexMatch `\\[^"]|[^ -~]` (toJson $content)) -}}
  {{- toYaml $content -}}
{{- else -}}
  {{- $lines := list -}}
  {{- range $key, $value := $content -}}
    {{- $lead := kindIs "map" $ | ternary (print (include "<@ prefix @>.json" $key) ":") "-" -}}
    {{- $lines = append $lines (print $lead " " (include "<@ prefix @>.json" $value)) -}}
  {{- end -}}
  {{- join "\n" $lines -}}
{{- end -}}
{{- end }}
