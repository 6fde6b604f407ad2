{{/*
A map or list as YAML. Helm would damage some strings that toYaml prints (it trims final newlines
and deletes "<no value>"), so entries that hold unusual characters are written as JSON instead.
*/}}
{{- define "harbour-crds.yaml" -}}
{{- if not (regexMatch `\\[^"]|[^ -~]` (toJson .)) -}}
  {{- toYaml . -}}
{{- else -}}
  {{- $lines := list -}}
  {{- range $key, $value := . -}}
    {{- $lead := kindIs "map" $ | ternary (print (include "harbour-crds.json" $key) ":") "-" -}}
    {{- $lines = append $lines (print $lead " " (include "harbour-crds.json" $value)) -}}
  {{- end -}}
  {{- join "\n" $lines -}}
{{- end -}}
{{- end }}

{{/*
Any value on one line, as JSON. The few characters that JSON allows and YAML does not are escaped.
*/}}
{{- define "harbour-crds.json" -}}
{{- $json := toJson . -}}
{{- range regexFindAll `[\x7f-\x9f\x{feff}\x{fffe}\x{ffff}]` $json -1 -}}
  {{- $json = replace . (printf "%+q" . | trimAll `"`) $json -}}
{{- end -}}
{{- $json -}}
{{- end }}
