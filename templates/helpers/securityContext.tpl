{{/*
A security context: without fixed ids if `openshift`, and without a profile's file if its type has none.
*/}}
{{- define "<@ prefix @>.securityContext" -}}
{{- $context := deepCopy .context -}}
{{- if .openshift }}{{ $context = omit $context "runAsUser" "runAsGroup" "fsGroup" }}{{ end -}}
{{- range list $context.seccompProfile $context.appArmorProfile | compact -}}
  {{- if has .type (list "RuntimeDefault" "Unconfined") }}{{ $_ := unset . "localhostProfile" }}{{ end -}}
{{- end -}}
{{- include "<@ prefix @>.yaml" $context -}}
{{- end }}
