{{/*
An autoscaler has the count. Kubernetes would reset it to 1 if a revision dropped it, so it is carried along until that
is safe. Zero is how a person stops a workload, and stays.
*/}}
{{- define "<@ prefix @>.autoscaled" -}}
{{- $count := dig "spec" "replicas" 1 .live | int -}}
{{- $isTheirs := and .isApplied (contains `"f:replicas"` .others) -}}
{{- if hasKey .object.spec "replicas" -}}
  {{- if and .live $count .object.spec.replicas }}{{ $_ := set (set . "isChanged" true).object.spec "replicas" $count }}{{ end -}}
{{- else if or (eq $count 1) $isTheirs (get .marks "kustochart/filled") -}}
  {{- $_ := set .annotations "kustochart/filled" "true" -}}
{{- else -}}
  {{- $_ := set (set . "isChanged" true).object.spec "replicas" $count -}}
{{- end -}}
{{- end }}
