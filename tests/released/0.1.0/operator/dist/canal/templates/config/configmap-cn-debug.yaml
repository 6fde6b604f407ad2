{{- if .Values.debug }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: cn-debug
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "canal.labels" (dict "root" $) | nindent 4 }}
  {{- with include "canal.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
data:
  trace: "on"
{{- end }}
