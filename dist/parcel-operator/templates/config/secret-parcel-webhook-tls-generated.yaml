{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "Secret/parcel-webhook-tls-generated") }}{{ $patched }}
{{- else if eq .Values.certificates.mode "generated" }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Values.certificates.servingCert.secretName | quote }}
  namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
  annotations:
    checksum/certificates: {{ include "parcel-operator.certificate" (dict "root" $ "name" "servingCert" "file" "checksum") | quote }}
    kustochart/expiry: {{ include "parcel-operator.certificate" (dict "root" $ "name" "servingCert" "file" "expiry") | quote }}
    {{- with include "parcel-operator.annotations" (dict "root" $ "own" (list "checksum/certificates" "kustochart/expiry")) }}
    {{- . | nindent 4 }}
    {{- end }}
type: kubernetes.io/tls
data:
  ca.crt: {{ include "parcel-operator.certificate" (dict "root" $ "name" "servingCert" "file" "ca.crt") }}
  tls.crt: {{ include "parcel-operator.certificate" (dict "root" $ "name" "servingCert" "file" "tls.crt") }}
  tls.key: {{ include "parcel-operator.certificate" (dict "root" $ "name" "servingCert" "file" "tls.key") }}
{{- end }}
