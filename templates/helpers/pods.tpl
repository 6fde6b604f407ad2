{{/* An update strategy. Helm merges a new type with the default rollingUpdate, which it may not have. */}}
{{- define "<@ prefix @>.strategy" -}}
{{- include "<@ prefix @>.yaml" (has .type (list "Recreate" "OnDelete") | ternary (omit . "rollingUpdate") .) -}}
{{- end }}

{{/* Spread `constraints` as YAML. One without a labelSelector gets `selector`, which selects the workload's own pods. */}}
{{- define "<@ prefix @>.spread" -}}
{{- $constraints := deepCopy .constraints -}}
{{- range $constraints }}{{ if kindIs "invalid" .labelSelector }}{{ $_ := set . "labelSelector" $.selector }}{{ end }}{{ end -}}
{{- include "<@ prefix @>.yaml" $constraints -}}
{{- end }}

{{/* A probe. Helm merges a new handler with the `default` one, and a probe may have only one. `port` has the port of the default
handler, and the one that this has moved to. */}}
{{- define "<@ prefix @>.probe" -}}
{{- $others := omit (pick .probe "exec" "grpc" "httpGet" "tcpSocket") .default | values | compact -}}
{{- $probe := empty $others | ternary .probe (omit .probe .default) | deepCopy -}}
<%- if "probe.port" in used %>
{{- range and .port (pick $probe "grpc" "httpGet" "tcpSocket" | values | compact) -}}
  {{- if eq (toJson .port) (toJson $.port.from) }}{{ $_ := set . "port" $.port.to }}{{ end -}}
{{- end -}}
{{- with and .port ($probe.exec).command -}}
  {{- $old := printf `(localhost|127\.0\.0\.1|\[::1\]):%d\b` $.port.from -}}
  {{- $_ := set $probe.exec "command" (printf "${1}:%d" ($.port.to | int64) | regexReplaceAll $old (toJson .) | fromJsonArray) -}}
{{- end -}}
<%- endif %>
{{- include "<@ prefix @>.yaml" $probe -}}
{{- end }}

{{/* A security context: without fixed ids if `openshift`, and without a profile's file if its type has none. */}}
{{- define "<@ prefix @>.securityContext" -}}
{{- $context := deepCopy .context -}}
{{- if .openshift }}{{ $context = omit $context "runAsUser" "runAsGroup" "fsGroup" }}{{ end -}}
{{- range list $context.seccompProfile $context.appArmorProfile | compact -}}
  {{- if has .type (list "RuntimeDefault" "Unconfined") }}{{ $_ := unset . "localhostProfile" }}{{ end -}}
{{- end -}}
{{- include "<@ prefix @>.yaml" $context -}}
{{- end }}

{{/* The annotations of pods: `common`, then `extra`, less those named in `own`, and a checksum that restarts the pods if values have
made `changes` to what they read. `scraped` has the port that Prometheus is told, and the one that this has moved to. */}}
{{- define "<@ prefix @>.annotationsOfPods" -}}
{{- $computed := dict -}}
{{- if .changes | default "" | trim }}{{ $_ := set $computed "checksum/values" (sha256sum .changes) }}{{ end -}}
<%- if "annotationsOfPods.scraped" in used %>
{{- $told := get (.extra | default dict) "prometheus.io/port" | toString -}}
{{- if and .scraped (eq $told (.scraped.from | toString)) }}{{ $_ := set $computed "prometheus.io/port" .scraped.to }}{{ end -}}
<%- endif %>
{{- include "<@ prefix @>.strings" (dict "common" (append (.common | default list) .extra) "extra" $computed "own" .own) -}}
{{- end }}

{{/* The reference of an image whose parts are as `written`, but for those that are `given`. Gives nothing if none is. The other
arguments are those of `image`. */}}
{{- define "<@ prefix @>.ownImage" -}}
{{- $image := deepCopy .written -}}
{{- $isGiven := false -}}
{{- range $part, $value := .given -}}
  {{- if not (kindIs "invalid" $value) }}{{ $_ := set $image $part $value }}{{ $isGiven = true }}{{ end -}}
{{- end -}}
{{- if $isGiven }}{{ include "<@ prefix @>.image" (set . "image" $image) }}{{ end -}}
{{- end }}

{{/* An image `reference` in the mirror that <@ standard.imageMirrors.key @> has for its registry, or nothing if there is none. Docker
Hub fills in library/ for its official images, and a mirror does not. */}}
{{- define "<@ prefix @>.inMirror" -}}
<%- if standard.imageMirrors.is_offered %>
{{- with $mirrors := <@ standard.imageMirrors.of_root @> -}}
  {{- $host := regexFind "^(localhost|[^/]*[.:][^/]*)/" $.reference -}}
  {{- $path := trimPrefix $host $.reference -}}
  {{- $isHub := regexMatch `^((index\.|registry-1\.)?docker\.io/)?$` $host -}}
  {{- with get $mirrors (trimSuffix "/" $host) | default (and $isHub (get $mirrors "docker.io")) -}}
    {{- trimSuffix "/" . }}/{{ if and $isHub $path (not (contains "/" $path)) }}library/{{ end }}{{ $path -}}
  {{- end -}}
{{- end -}}
<%- endif %>
{{- end }}
