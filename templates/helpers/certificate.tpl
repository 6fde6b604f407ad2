{{/*
One `file` (ca.crt, tls.crt or tls.key) of the certificate with the key `name`, in base64.
*/}}
{{- define "<@ prefix @>.certificate" -}}
{{- $all := dict -}}
<%- for name, own in certificates %>
{{- $_ := set $all "<@ name @>" (dict "caBundle" <@ own.caBundle.of_root @> "caKey" "<@ own.caBundle.key @>" "secretKey" "<@ own.secretName.key @>") -}}
<%- endfor %>
{{- $values := index $all .name -}}
{{- if eq <@ standard.mode.of_root @> "generated" -}}
  {{- include "<@ prefix @>.generateCertificates" .root -}}
  {{- dig .name .file "" .root.certificates -}}
{{- else if $values.caBundle -}}
  {{- b64enc $values.caBundle -}}
{{- else -}}
  {{- $wanted := index (include "<@ prefix @>.wantedCertificates" .root | fromYaml) .name | default dict -}}
  {{- $secret := lookup "v1" "Secret" ($wanted.namespace | default .root.Release.Namespace) ($wanted.secretName | default "-") -}}
  {{- if dig "metadata" "annotations" "checksum/certificates" "" $secret -}}
    {{- fail (printf "this upgrade would delete the generated Secret %s: set %s to a Secret of your own" $wanted.secretName $values.secretKey) -}}
  {{- end -}}
  {{- $message := printf "no CA: set %s, or create the Secret %s with a ca.crt before you install" $values.caKey $wanted.secretName -}}
  {{- dig "data" "ca.crt" "" $secret | required $message -}}
{{- end -}}
{{- end }}
