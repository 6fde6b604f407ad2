{{- if eq .Values.certificates.mode "certManager" }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ include "canal.name" (dict "root" $ "suffix" "serving") | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "canal.labels" (dict "root" $) | nindent 4 }}
  {{- with include "canal.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  secretName: {{ default (include "canal.name" (dict "root" $ "suffix" "tls")) .Values.certificates.serving.secretName | quote }}
  dnsNames:
    - "{{ include "canal.name" (dict "root" $ "suffix" "hooks" "limit" 63) }}.{{ .Release.Namespace }}.svc"
  {{- if not .Values.certificates.issuerRef }}
  issuerRef:
    name: {{ include "canal.name" (dict "root" $ "suffix" "signer") | quote }}
  {{- end }}
  {{- if .Values.certificates.issuerRef }}
  issuerRef:
    {{- include "canal.yaml" .Values.certificates.issuerRef | nindent 4 }}
  {{- end }}
{{- end }}
