{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "Issuer/parcel-selfsigned") }}{{ $patched }}
{{- else if and (eq .Values.certificates.mode "certManager") (not .Values.certificates.issuerRef) }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: parcel-selfsigned
  namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  selfSigned: {}
{{- end }}
