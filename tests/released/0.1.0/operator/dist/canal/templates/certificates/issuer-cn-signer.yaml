{{- if and (eq .Values.certificates.mode "certManager") (not .Values.certificates.issuerRef) }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ include "canal.name" (dict "root" $ "suffix" "signer") | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "canal.labels" (dict "root" $) | nindent 4 }}
  {{- with include "canal.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  selfSigned: {}
{{- end }}
