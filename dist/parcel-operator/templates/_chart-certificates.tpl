{{/* One `file` (ca.crt, tls.crt or tls.key) of the certificate with the key `name`, in base64. */}}
{{- define "parcel-operator.certificate" -}}
{{- $values := index (dict
  "servingCert" (dict "caBundle" ((.root.Values.certificates).servingCert).caBundle "caKey" "certificates.servingCert.caBundle" "secretKey" "certificates.servingCert.secretName")) .name -}}
{{- if eq (.root.Values.certificates).mode "generated" -}}
  {{- include "parcel-operator.generateCertificates" .root -}}
  {{- dig .name .file "" .root.certificates -}}
{{- else if $values.caBundle -}}
  {{- b64enc $values.caBundle -}}
{{- else -}}
  {{- $wanted := index (include "parcel-operator.wantedCertificates" .root | fromYaml) .name | default dict -}}
  {{- $secret := lookup "v1" "Secret" ($wanted.namespace | default .root.Release.Namespace) ($wanted.secretName | default "-") -}}
  {{- if dig "metadata" "annotations" "checksum/certificates" "" $secret -}}
    {{- fail (printf "this upgrade would delete the generated Secret %s: set %s to a Secret of your own" $wanted.secretName $values.secretKey) -}}
  {{- end -}}
  {{- $message := printf "no CA: set %s, or create the Secret %s with a ca.crt before you install" $values.caKey $wanted.secretName -}}
  {{- dig "data" "ca.crt" "" $secret | required $message -}}
{{- end -}}
{{- end }}

{{/* Puts the files of every certificate into .certificates, once for all templates. Those in the cluster are kept if all are there,
were made for the same names, and have a third of their time or half a year left. If not, a new CA signs them all anew, and the old
one stays trusted while the pods restart. A template cannot read a certificate's dates, so its Secret notes when it expires. */}}
{{- define "parcel-operator.generateCertificates" -}}
{{- if not (hasKey . "certificates") -}}
  {{- $wanted := include "parcel-operator.wantedCertificates" . | fromYaml -}}
  {{- $checksum := toJson $wanted | sha256sum -}}
  {{- $days := int .Values.certificates.validityDays -}}
  {{- $found := dict -}}
  {{- $oldCA := "" -}}
  {{- range $name, $one := $wanted -}}
    {{- with $secret := lookup "v1" "Secret" $one.namespace $one.secretName -}}
      {{- $made := toDate "2006-01-02T15:04:05Z07:00" .metadata.creationTimestamp | unixEpoch -}}
      {{- $expiry := dig "metadata" "annotations" "kustochart/expiry" (add $made (mul $days 86400)) . | toString -}}
      {{- $madeFor := dig "metadata" "annotations" "checksum/certificates" "" . -}}
      {{- if $madeFor }}{{ $oldCA = dig "data" "ca.crt" "" . | b64dec | regexFind `(?s)^.*?-END CERTIFICATE-+\n` }}{{ end -}}
      {{- if and (eq $madeFor $checksum) (gt (sub $expiry (now | unixEpoch)) (min (mul $days 28800) (mul 180 86400))) -}}
        {{- $_ := set $found $name (merge (dict "checksum" $checksum "expiry" $expiry) .data) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- if ne (len $found) (len $wanted) -}}
    {{- $ca := genCA "parcel-operator-ca" $days -}}
    {{- $expiry := add (now | unixEpoch) (mul $days 86400) | toString -}}
    {{- range $name, $one := $wanted -}}
      {{- $hosts := $one.dnsNames | default (list $one.commonName | compact) -}}
      {{- $pair := $ca -}}
      {{- if not $one.isCA -}}
        {{- $pair = genSignedCert ($one.commonName | default $one.secretName) ($one.ipAddresses | default list) $hosts $days $ca -}}
      {{- end -}}
      {{- $files := dict "ca.crt" (print $ca.Cert $oldCA | b64enc) "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) -}}
      {{- $_ := set $found $name (merge $files (dict "checksum" $checksum "expiry" $expiry)) -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set . "certificates" $found -}}
{{- end -}}
{{- end }}

{{- /* What each certificate has to be valid for, by its key under `certificates`. */}}
{{- define "parcel-operator.wantedCertificates" }}
servingCert:
  namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
  secretName: {{ .Values.certificates.servingCert.secretName | quote }}
  dnsNames:
    - "parcel-webhook-service.{{ .Values.namespaceOverride | default .Release.Namespace }}.svc"
    - "parcel-webhook-service.{{ .Values.namespaceOverride
      | default .Release.Namespace }}.svc.{{ .Values.global.clusterDomain | default "cluster.local" }}"
{{- end }}
