apiVersion: v1
kind: Secret
metadata:
  name: {{ include "canal.name" (dict "root" $ "suffix" "token") | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "canal.labels" (dict "root" $) | nindent 4 }}
  {{- with include "canal.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
stringData:
  token: {{ include "canal.json" (include "canal.text" (required "the value token is required" .Values.token)) }}
