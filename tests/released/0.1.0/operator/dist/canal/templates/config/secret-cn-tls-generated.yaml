{{- if eq .Values.certificates.mode "generated" }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ default (include "canal.name" (dict "root" $ "suffix" "tls")) .Values.certificates.serving.secretName | quote }}
  namespace: {{ .Release.Namespace | quote }}
  annotations:
    checksum/certificates: {{ include "canal.certificate" (dict "root" $ "name" "serving" "file" "checksum") | quote }}
    {{- with include "canal.annotations" (dict "root" $ "own" (list "checksum/certificates")) }}
    {{- . | nindent 4 }}
    {{- end }}
  labels:
    {{- include "canal.labels" (dict "root" $) | nindent 4 }}
type: kubernetes.io/tls
data:
  ca.crt: {{ include "canal.certificate" (dict "root" $ "name" "serving" "file" "ca.crt") }}
  tls.crt: {{ include "canal.certificate" (dict "root" $ "name" "serving" "file" "tls.crt") }}
  tls.key: {{ include "canal.certificate" (dict "root" $ "name" "serving" "file" "tls.key") }}
{{- end }}
