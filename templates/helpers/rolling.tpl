{{/*
Spells out what Kubernetes would add to a rolling update. Helm then owns that, and can remove it for another strategy.
*/}}
{{- define "<@ prefix @>.rolling" -}}
{{- $field := eq .object.kind "Deployment" | ternary "strategy" "updateStrategy" -}}
{{- $strategy := get .object.spec $field | default dict -}}
{{- if eq ($strategy.type | default "RollingUpdate") "RollingUpdate" -}}
  {{- $usual := eq $field "strategy" | ternary (dict "maxSurge" "25%" "maxUnavailable" "25%") (dict "partition" 0) -}}
  {{- if contains `"f:rollingUpdate"` .others }}{{ $usual = dig "spec" $field "rollingUpdate" $usual .live }}{{ end -}}
  {{- range $key, $value := $strategy.rollingUpdate }}{{ $_ := set $usual $key $value }}{{ end -}}
  {{- $_ := set (set . "isChanged" true).object.spec $field (dict "type" "RollingUpdate" "rollingUpdate" $usual) -}}
{{- end -}}
{{- end }}
