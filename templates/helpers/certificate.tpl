{{/*
One `file` (ca.crt, tls.crt or tls.key) of the certificate with the key `name`, in base64.
*/}}
{{- define "<@ prefix @>.certificate" -}}
{{- $values := index .root.Values.certificates .name -}}
{{- if eq .root.Values.certificates.mode "generated" -}}
  {{- include "<@ prefix @>.generateCertificates" .root -}}
  {{- dig .name .file "" .root.certificates -}}
{{- else if $values.caBundle -}}
  {{- b64enc $values.caBundle -}}
{{- else -}}
  {{- $wanted := index (include "<@ prefix @>.wantedCertificates" .root | fromYaml) .name | default dict -}}
  {{- $secret := lookup "v1" "Secret" ($wanted.namespace | default .root.Release.Namespace) ($wanted.secretName | default "-") -}}
  {{- if dig "metadata" "annotations" "checksum/certificates" "" $secret -}}
    {{- fail (printf "this upgrade would delete the generated Secret %s: set certificates.%s.secretName to a Secret of your own" $wanted.secretName .name) -}}
  {{- end -}}
  {{- $message := printf "no CA: set certificates.%s.caBundle, or create the Secret %s with a ca.crt before you install" .name $wanted.secretName -}}
  {{- dig "data" "ca.crt" "" $secret | required $message -}}
{{- end -}}
{{- end }}
