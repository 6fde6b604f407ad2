{{/* A map without its nulls, or a list, as YAML. Helm would damage some strings that toYaml prints (it trims final newlines and
deletes "<no value>"), so entries that hold unusual characters are written as JSON instead. */}}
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

{{/* A map as YAML in which long texts stay readable, unless Helm would damage them so. A last comment guards a final newline. */}}
{{- define "<@ prefix @>.blockYaml" -}}
{{- $text := toYaml . -}}
{{- if ne (toJson (fromYaml (trim $text))) (toJson .) }}{{ $text = print $text "\n#" }}{{ end -}}
{{- $isIntact := and (eq (toJson (fromYaml $text)) (toJson .)) (not (contains "<no value>" $text)) -}}
{{- if $isIntact }}{{ $text }}{{ else }}{{ include "<@ prefix @>.yaml" . }}{{ end -}}
{{- end }}

{{/* The maps of the list `common`, then `extra`, as one map of strings, without nulls and the keys in `own`. May give nothing. */}}
{{- define "<@ prefix @>.strings" -}}
{{- $merged := dict -}}
{{- range append (.common | default list) .extra -}}
  {{- range $key, $value := . -}}
    {{- $_ := set $merged $key (include "<@ prefix @>.text" $value) -}}
    {{- if or (kindIs "invalid" $value) (has $key ($.own | default list)) }}{{ $_ := unset $merged $key }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- with $merged }}{{ include "<@ prefix @>.yaml" . }}{{ end -}}
{{- end }}

{{/* The entries of a map that are set, as YAML. Null and an empty map or list are not; zero and false are. */}}
{{- define "<@ prefix @>.setFields" -}}
{{- $fields := dict -}}
{{- range $name, $value := . -}}
  {{- if or $value (not (has (kindOf $value) (list "invalid" "map" "slice"))) }}{{ $_ := set $fields $name $value }}{{ end -}}
{{- end -}}
{{- with $fields }}{{ include "<@ prefix @>.yaml" . }}{{ end -}}
{{- end }}

{{/* The items of a list of lists, as YAML. Gives nothing if there are none. */}}
{{- define "<@ prefix @>.concat" -}}
{{- $items := list -}}
{{- range . }}{{ $items = concat $items (. | default list) }}{{ end -}}
{{- with $items }}{{ include "<@ prefix @>.yaml" . }}{{ end -}}
{{- end }}

{{/* Takes a map and a content, and removes each field with that content from the map and the maps within it. */}}
{{- define "<@ prefix @>.prune" -}}
{{- range $key, $value := first . -}}
  {{- if deepEqual $value (last $) }}{{ $_ := unset (first $) $key }}{{ end -}}
  {{- if kindIs "map" $value }}{{ include "<@ prefix @>.prune" (list $value (last $)) }}{{ end -}}
{{- end -}}
{{- end }}

{{/* Any value on one line, as JSON. The few characters that JSON allows and YAML does not are escaped. */}}
{{- define "<@ prefix @>.json" -}}
{{- $json := toJson . -}}
{{- range regexFindAll `[\x7f-\x9f\x{feff}\x{fffe}\x{ffff}]` $json -1 }}{{ $json = replace . (printf "%+q" . | trimAll `"`) $json }}{{ end -}}
{{- $json -}}
{{- end }}

{{/* A string, number or boolean as text. toString would print a million as 1e+06. */}}
{{- define "<@ prefix @>.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else if not (kindIs "invalid" .) }}{{ toJson . }}{{ end -}}
{{- end }}
