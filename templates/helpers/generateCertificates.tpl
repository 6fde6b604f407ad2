{{/*
Puts the files of every certificate into .certificates, once for all templates. Those in the cluster
are kept if all are there and were made for the same names. If not, a new CA signs them all anew.
*/}}
{{- define "<@ prefix @>.generateCertificates" -}}
{{- if not (hasKey . "certificates") -}}
  {{- $wanted := include "<@ prefix @>.wantedCertificates" . | fromYaml -}}
  {{- $checksum := toJson $wanted | sha256sum -}}
  {{- $found := dict -}}
  {{- range $name, $one := $wanted -}}
    {{- $secret := lookup "v1" "Secret" $one.namespace $one.secretName -}}
    {{- if eq (dig "metadata" "annotations" "checksum/certificates" "" $secret) $checksum -}}
      {{- $_ := set $found $name (set $secret.data "checksum" $checksum) -}}
    {{- end -}}
  {{- end -}}
  {{- if ne (len $found) (len $wanted) -}}
    {{- $days := int <@ standard.validityDays.code @> -}}
    {{- $ca := genCA "<@ name @>-ca" $days -}}
    {{- range $name, $one := $wanted -}}
      {{- $hosts := $one.dnsNames | default (list $one.commonName | compact) -}}
      {{- $pair := $ca -}}
      {{- if not $one.isCA -}}
        {{- $pair = genSignedCert ($one.commonName | default $one.secretName) ($one.ipAddresses | default list) $hosts $days $ca -}}
      {{- end -}}
      {{- $files := dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) -}}
      {{- $_ := set $found $name (set $files "checksum" $checksum) -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set . "certificates" $found -}}
{{- end -}}
{{- end }}
