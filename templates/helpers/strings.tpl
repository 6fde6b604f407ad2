{{/*
The maps in the list `common`, then the map `extra`, merged into one map of strings, as YAML.
Nulls and the keys named in `own` are left out. Gives nothing if nothing is left.
*/}}
{{- define "<@ prefix @>.strings" -}}
{{- $merged := dict -}}
{{- range append (.common | default list) .extra -}}
  {{- range $key, $value := . -}}
    {{- if or (kindIs "invalid" $value) (has $key ($.own | default list)) -}}
      {{- $_ := unset $merged $key -}}
    {{- else -}}
      {{- $_ := set $merged $key (include "<@ prefix @>.text" $value) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- with $merged }}{{ include "<@ prefix @>.yaml" . }}{{ end -}}
{{- end }}
