{{/*
The value `given`, with what other values change within it, as a JSON list of one item. `own` is the
YAML of the value's `default`, and of what is `current` under those other values.
*/}}
{{- define "<@ prefix @>.merge" -}}
{{- include "<@ prefix @>.mergeField" (set (fromYaml .own) "given" .given) -}}
{{- end }}

{{/*
One field of that. It is `current` where `given` is still the `default`, and null where it is switched off.
An item of a list stands for the default's item that it equals, or else for the one with its name.
*/}}
{{- define "<@ prefix @>.mergeField" -}}
{{- $result := .given -}}
{{- $kinds := list (kindOf .given) (kindOf .default) (kindOf .current) | uniq | join " " -}}
{{- if eq $kinds "map" -}}
  {{- $result = dict -}}
  {{- range $key := keys .given .current | uniq -}}
    {{- $field := dict "given" (index $.given $key) "default" (index $.default $key) "current" (index $.current $key) -}}
    {{- $merged := include "<@ prefix @>.mergeField" $field | fromJsonArray | first -}}
    {{- if not (kindIs "invalid" $merged) }}{{ $_ := set $result $key $merged }}{{ end -}}
  {{- end -}}
{{- else if eq $kinds "slice" -}}
  {{- $result = list -}}
  {{- $free := until (len .default) -}}
  {{- range $item := .given -}}
    {{- $equal := list -}}
    {{- $named := list -}}
    {{- range $at := $free -}}
      {{- $other := index $.default $at -}}
      {{- if eq (toJson $other) (toJson $item) -}}
        {{- $equal = append $equal $at -}}
      {{- else if and (kindIs "map" $item) (kindIs "map" $other) $item.name (eq (toJson $item.name) (toJson $other.name)) -}}
        {{- $named = append $named $at -}}
      {{- end -}}
    {{- end -}}
    {{- $merged := $item -}}
    {{- with concat $equal $named -}}
      {{- $at := first . -}}
      {{- $free = without $free $at -}}
      {{- $field := dict "given" $item "default" (index $.default $at) -}}
      {{- if lt $at (len $.current) }}{{ $_ := set $field "current" (index $.current $at) }}{{ end -}}
      {{- $merged = include "<@ prefix @>.mergeField" $field | fromJsonArray | first -}}
    {{- end -}}
    {{- if not (kindIs "invalid" $merged) }}{{ $result = append $result $merged }}{{ end -}}
  {{- end -}}
  {{- range $at, $added := .current -}}
    {{- if ge $at (len $.default) }}{{ $result = append $result $added }}{{ end -}}
  {{- end -}}
{{- else if or (eq (toJson .given) (toJson .default)) (and (kindIs "invalid" .current) (not (kindIs "invalid" .default))) -}}
  {{- $result = .current -}}
{{- end -}}
{{- include "<@ prefix @>.json" (list $result) -}}
{{- end }}
