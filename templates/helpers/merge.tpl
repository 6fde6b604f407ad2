{{/* The value `given`, with what other values change within it, as a JSON list of one item. `own` is the YAML of the value's
`default`, and of what is `current` under those other values. */}}
{{- define "<@ prefix @>.merge" -}}
{{- include "<@ prefix @>.mergeField" (set (fromYaml .own) "given" .given) -}}
{{- end }}

{{/* One field of that. It is `current` where `given` is still the `default`, and null where it is switched off. */}}
{{- define "<@ prefix @>.mergeField" -}}
{{- $result := .given -}}
{{- $kind := list (kindOf .given) (kindOf .current) (kindOf (.default | default .given)) | uniq | join " " -}}
{{- if eq $kind "map" -}}
  {{- $result = dict -}}
  {{- range $key := keys .given .current | uniq -}}
    {{- $field := dict "given" (index $.given $key) "default" (index ($.default | default dict) $key) "current" (index $.current $key) -}}
    {{- $merged := include "<@ prefix @>.mergeField" $field | fromJsonArray | first -}}
    {{- if not (kindIs "invalid" $merged) }}{{ $_ := set $result $key $merged }}{{ end -}}
  {{- end -}}
{{- else if eq $kind "slice" -}}
  {{- $result = include "<@ prefix @>.mergeList" (dict "given" .given "default" (.default | default list) "current" .current) | fromJsonArray -}}
{{- else if or (eq (toJson .given) (toJson .default)) (and (kindIs "invalid" .current) (not (kindIs "invalid" .default))) -}}
  {{- $result = .current -}}
{{- end -}}
{{- include "<@ prefix @>.json" (list $result) -}}
{{- end }}

{{/* A list of that, as JSON. An item stands for the default's item that it equals, or else for the one with its name or its flag. The
word after a lone flag is that flag's value, and goes with it. */}}
{{- define "<@ prefix @>.mergeList" -}}
{{- $result := list -}}
{{- $free := until (len .default) -}}
{{- $flag := dict -}}
{{- range $item := .given -}}
  {{- $name := include "<@ prefix @>.flagOf" $item -}}
  {{- $isWord := and (kindIs "string" $item) (not $name) (ne (toString $item) "--") -}}
  {{- $equal := list -}}
  {{- $named := list -}}
  {{- range $at := $free -}}
    {{- $other := index $.default $at -}}
    {{- if and $flag $isWord -}}
      {{- if and (eq $at $flag.next) (not (include "<@ prefix @>.flagOf" $other)) }}{{ $equal = list $at }}{{ end -}}
    {{- else if eq (toJson $other) (toJson $item) -}}
      {{- $equal = append $equal $at -}}
    {{- else if and (kindIs "map" $item) (kindIs "map" $other) -}}
      {{- if and $item.name (eq (toJson $item.name) (toJson $other.name)) }}{{ $named = append $named $at }}{{ end -}}
    {{- else if and $name (eq $name (include "<@ prefix @>.flagOf" $other)) -}}
      {{- $named = append $named $at -}}
    {{- end -}}
  {{- end -}}
  {{- $merged := and $isWord $flag.takesValueAlong | empty | ternary $item nil -}}
  {{- $state := dict "next" -1 -}}
  {{- with concat $equal $named -}}
    {{- $at := first . -}}
    {{- $free = without $free $at -}}
    {{- $field := dict "given" $item "default" (index $.default $at) -}}
    {{- if lt $at (len $.current) }}{{ $_ := set $field "current" (index $.current $at) }}{{ end -}}
    {{- $merged = include "<@ prefix @>.mergeField" $field | fromJsonArray | first -}}
    {{- $state = dict "next" (add1 $at) "takesValueAlong" (and (kindIs "invalid" $merged) (contains "=" (toString $field.default))) -}}
  {{- end -}}
  {{- $flag = eq $name (toString $item) | ternary $state dict -}}
  {{- if not (kindIs "invalid" $merged) }}{{ $result = append $result $merged }}{{ end -}}
{{- end -}}
{{- range $at, $added := .current -}}
  {{- if ge $at (len $.default) }}{{ $result = append $result $added }}{{ end -}}
{{- end -}}
{{- include "<@ prefix @>.json" $result -}}
{{- end }}

{{/* The field at `path` within `value`, or else `fallback`, as a JSON list of one item. A step of the path is a key, or an item of a
list: the one with that `name`, else one that still has the fallback in its field `key`, else the one at that `index`. */}}
{{- define "<@ prefix @>.field" -}}
{{- $node := .value -}}
{{- range $step := .path -}}
  {{- $found := list -}}
  {{- if and (kindIs "map" $node) (kindIs "string" $step) -}}
    {{- $found = list (index $node $step) -}}
  {{- else if and (kindIs "slice" $node) (kindIs "map" $step) -}}
    {{- range $node }}{{ if and $step.name (kindIs "map" .) (eq (toString .name) $step.name) }}{{ $found = append $found . }}{{ end }}{{ end -}}
    {{- range $node }}{{ if and $step.key (kindIs "map" .) (eq (toJson (index . $step.key)) (toJson $.fallback)) }}{{ $found = append $found . }}{{ end }}{{ end -}}
    {{- if lt $step.index (len $node) }}{{ $found = append $found (index $node $step.index) }}{{ end -}}
  {{- end -}}
  {{- $node = first $found -}}
{{- end -}}
{{- include "<@ prefix @>.json" (list (kindIs "invalid" $node | ternary .fallback $node)) -}}
{{- end }}

{{/* The list `all` with the items of `last` moved to its end, as YAML. Each stands for the first item that equals it, or else for the
first with its flag, `mountPath` or `name`. The word after a lone flag goes with that flag. */}}
{{- define "<@ prefix @>.withLast" -}}
{{- $all := .all | default list -}}
{{- $staying := until (len $all) -}}
{{- $moved := list -}}
{{- $flag := dict -}}
{{- range $item := .last -}}
  {{- $name := include "<@ prefix @>.flagOf" $item -}}
  {{- $equal := list -}}
  {{- $named := list -}}
  {{- range $at := $staying -}}
    {{- $other := index $all $at -}}
    {{- if and $flag (not $name) -}}
      {{- if and (eq $at $flag.next) (not (include "<@ prefix @>.flagOf" $other)) }}{{ $equal = list $at }}{{ end -}}
    {{- else if eq (toJson $other) (toJson $item) -}}
      {{- $equal = append $equal $at -}}
    {{- else if and (kindIs "map" $item) (kindIs "map" $other) -}}
      {{- $key := hasKey $item "mountPath" | ternary "mountPath" "name" -}}
      {{- if and (hasKey $item $key) (eq (toJson (get $item $key)) (toJson (get $other $key))) }}{{ $named = append $named $at }}{{ end -}}
    {{- else if and $name (eq $name (include "<@ prefix @>.flagOf" $other)) -}}
      {{- $named = append $named $at -}}
    {{- end -}}
  {{- end -}}
  {{- $next := -1 -}}
  {{- with concat $equal $named -}}
    {{- $staying = without $staying (first .) -}}
    {{- $moved = append $moved (first .) -}}
    {{- $next = add1 (first .) -}}
  {{- end -}}
  {{- $flag = eq $name (toString $item) | ternary (dict "next" $next) dict -}}
{{- end -}}
{{- $result := list -}}
{{- range concat $staying $moved }}{{ $result = append $result (index $all .) }}{{ end -}}
{{- with $result }}{{ include "<@ prefix @>.yaml" . }}{{ end -}}
{{- end }}
