{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "Certificate/parcel-serving-cert") }}{{ $patched }}
{{- else if eq .Values.certificates.mode "certManager" }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: parcel-serving-cert
  namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  dnsNames:
    - "parcel-webhook-service.{{ .Values.namespaceOverride | default .Release.Namespace }}.svc"
    - "parcel-webhook-service.{{ .Values.namespaceOverride
      | default .Release.Namespace }}.svc.{{ .Values.global.clusterDomain | default "cluster.local" }}"
  {{- if .Values.certificates.issuerRef }}
  issuerRef:
    {{- include "parcel-operator.yaml" .Values.certificates.issuerRef | nindent 4 }}
  {{- else }}
  issuerRef:
    kind: Issuer
    name: parcel-selfsigned
  {{- end }}
  secretName: {{ .Values.certificates.servingCert.secretName | quote }}
{{- end }}
