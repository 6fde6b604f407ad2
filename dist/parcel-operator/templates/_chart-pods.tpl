{{/* An update strategy. Helm merges a new type with the default rollingUpdate, which it may not have. */}}
{{- define "parcel-operator.strategy" -}}
{{- include "parcel-operator.yaml" (has .type (list "Recreate" "OnDelete") | ternary (omit . "rollingUpdate") .) -}}
{{- end }}

{{/* Spread `constraints` as YAML. One without a labelSelector gets `selector`, which selects the workload's own pods. */}}
{{- define "parcel-operator.spread" -}}
{{- $constraints := deepCopy .constraints -}}
{{- range $constraints }}{{ if kindIs "invalid" .labelSelector }}{{ $_ := set . "labelSelector" $.selector }}{{ end }}{{ end -}}
{{- include "parcel-operator.yaml" $constraints -}}
{{- end }}

{{/* A probe. Helm merges a new handler with the `default` one, and a probe may have only one. `port` has the port of the default
handler, and the one that this has moved to. */}}
{{- define "parcel-operator.probe" -}}
{{- $others := omit (pick .probe "exec" "grpc" "httpGet" "tcpSocket") .default | values | compact -}}
{{- $probe := empty $others | ternary .probe (omit .probe .default) | deepCopy -}}
{{- range and .port (pick $probe "grpc" "httpGet" "tcpSocket" | values | compact) -}}
  {{- if eq (toJson .port) (toJson $.port.from) }}{{ $_ := set . "port" $.port.to }}{{ end -}}
{{- end -}}
{{- with and .port ($probe.exec).command -}}
  {{- $old := printf `(localhost|127\.0\.0\.1|\[::1\]):%d\b` $.port.from -}}
  {{- $_ := set $probe.exec "command" (printf "${1}:%d" ($.port.to | int64) | regexReplaceAll $old (toJson .) | fromJsonArray) -}}
{{- end -}}
{{- include "parcel-operator.yaml" $probe -}}
{{- end }}

{{/* A security context: without fixed ids if `openshift`, and without a profile's file if its type has none. */}}
{{- define "parcel-operator.securityContext" -}}
{{- $context := deepCopy .context -}}
{{- if .openshift }}{{ $context = omit $context "runAsUser" "runAsGroup" "fsGroup" }}{{ end -}}
{{- range list $context.seccompProfile $context.appArmorProfile | compact -}}
  {{- if has .type (list "RuntimeDefault" "Unconfined") }}{{ $_ := unset . "localhostProfile" }}{{ end -}}
{{- end -}}
{{- include "parcel-operator.yaml" $context -}}
{{- end }}

{{/* An image `reference` in the mirror that global.imageMirrors has for its registry, or nothing if there is none. Docker
Hub fills in library/ for its official images, and a mirror does not. */}}
{{- define "parcel-operator.inMirror" -}}
{{- with $mirrors := (.root.Values.global).imageMirrors -}}
  {{- $host := regexFind "^(localhost|[^/]*[.:][^/]*)/" $.reference -}}
  {{- $path := trimPrefix $host $.reference -}}
  {{- $isHub := regexMatch `^((index\.|registry-1\.)?docker\.io/)?$` $host -}}
  {{- with get $mirrors (trimSuffix "/" $host) | default (and $isHub (get $mirrors "docker.io")) -}}
    {{- trimSuffix "/" . }}/{{ if and $isHub $path (not (contains "/" $path)) }}library/{{ end }}{{ $path -}}
  {{- end -}}
{{- end -}}
{{- end }}
