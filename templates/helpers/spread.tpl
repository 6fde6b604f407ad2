{{/*
Spread `constraints` as YAML. One without a labelSelector gets `selector`, which selects the workload's own pods.
*/}}
{{- define "<@ prefix @>.spread" -}}
{{- $constraints := deepCopy .constraints -}}
{{- range $constraints -}}
  {{- if kindIs "invalid" .labelSelector }}{{ $_ := set . "labelSelector" $.selector }}{{ end -}}
{{- end -}}
{{- include "<@ prefix @>.yaml" $constraints -}}
{{- end }}
