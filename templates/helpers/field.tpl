{{/*
The field at `path` within `value`, or else `fallback`, as a JSON list of one item. A step of the
path is a key, or an item of a list: the one with that `name`, else one that still has the fallback
in its field `key`, else the one at that `index`.
*/}}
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
