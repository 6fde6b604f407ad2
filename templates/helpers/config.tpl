{{/* The entries of a ConfigMap. `own` is the YAML of those that the chart has. Each of `given` replaces its namesake, null removes
it, and a map is merged into the YAML or JSON file that it holds. */}}
{{- define "<@ prefix @>.configData" -}}
{{- $own := .own | default "" | trim -}}
{{- if .given -}}
  {{- $data := print $own "\n" | fromYaml -}}
  {{- range $name, $new := .given -}}
    {{- if kindIs "invalid" $new -}}
      {{- $_ := unset $data $name -}}
    {{- else if kindIs "map" $new -}}
      {{- $text := get $data $name | toString -}}
      {{- $file := fromYaml $text -}}
      {{- if or $file.Error (regexMatch `(?m)^[^#\n-].*\n(.*\n)*?---\s*\n\s*\S` $text) -}}
        {{- fail (printf "the ConfigMap's entry %s is not one YAML or JSON map, so give it as text" $name) -}}
      {{- end -}}
      {{- $isJson := or (hasSuffix ".json" $name) (hasPrefix "{" (trim $text)) -}}
      {{- $respelt := $isJson | ternary `-?\d{16,}` `-?\d{16,}|y|n|yes|no|on|off|0\d+|0[xo]\w+|-?\d+\.\d*0` -}}
      {{- with regexFind (print `(?mi)^[^#\n]*?(^\s*|:\s+|":|- |[\[,]\s*)(` $respelt `) *(:\s|[,\]}#]|$)`) $text -}}
        {{- fail (printf "merging into the ConfigMap's entry %s would change how `%s` is written, so give it as text" $name (trim .)) -}}
      {{- end -}}
      {{- $file = $file | default dict -}}
      {{- include "<@ prefix @>.mergePatch" (dict "to" $file "patch" $new) -}}
      {{- $_ := set $data $name (print ($isJson | ternary (toPrettyJson $file) (toYaml $file)) "\n") -}}
    {{- else -}}
      {{- $_ := set $data $name (include "<@ prefix @>.text" $new) -}}
    {{- end -}}
  {{- end -}}
  {{- with $data }}{{ include "<@ prefix @>.blockYaml" . }}{{ end -}}
{{- else -}}
  {{- $own -}}
{{- end -}}
{{- end }}

{{/* A value as JSON, or nothing while it is its default. The argument is a list: the value, then the default as a JSON list of one
item. */}}
{{- define "<@ prefix @>.ifChanged" -}}
{{- $value := first . -}}
{{- $default := last . | fromJsonArray | first -}}
{{- $areEmpty := and (not $value) (not $default) (has (kindOf $default) (list "map" "slice")) -}}
{{- if not (or $areEmpty (eq (toJson $value) (toJson $default))) }}{{ toJson $value }}{{ end -}}
{{- end }}

{{/* A map with each value in base64, as JSON. Nulls are left out. */}}
{{- define "<@ prefix @>.encoded" -}}
{{- $encoded := dict -}}
{{- range $key, $value := . -}}
  {{- if not (kindIs "invalid" $value) }}{{ $_ := set $encoded $key (include "<@ prefix @>.text" $value | b64enc) }}{{ end -}}
{{- end -}}
{{- toJson $encoded -}}
{{- end }}

{{/* The text for one field of a YAML or JSON file. It is as `written` while the `value` is the file's `own`, which is a JSON list of
one item. Otherwise it is the parts of `new`. */}}
{{- define "<@ prefix @>.inFile" -}}
{{- if or (eq (toJson (list .value)) (toJson (fromJsonArray .own))) (and .isNew (kindIs "invalid" .value)) -}}
  {{- .written -}}
{{- else -}}
  {{- join "" .new -}}
{{- end -}}
{{- end }}
