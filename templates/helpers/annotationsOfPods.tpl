{{/*
The annotations of pods: `common`, then `extra`, less those named in `own`, and a checksum that restarts the pods if values
have made `changes` to what they read. `scraped` has the port that Prometheus is told, and the one that this has moved to.
*/}}
{{- define "<@ prefix @>.annotationsOfPods" -}}
{{- $computed := dict -}}
{{- if .changes | default "" | trim }}{{ $_ := set $computed "checksum/values" (sha256sum .changes) }}{{ end -}}
{{- $told := get (.extra | default dict) "prometheus.io/port" | toString -}}
{{- if and .scraped (eq $told (first .scraped | toString)) }}{{ $_ := set $computed "prometheus.io/port" (last .scraped) }}{{ end -}}
{{- include "<@ prefix @>.strings" (dict "common" (append (.common | default list) .extra) "extra" $computed "own" .own) -}}
{{- end }}
