apiVersion: v1
kind: ConfigMap
metadata:
  name: ferry-times
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "ferry.labels" (dict "root" $) | nindent 4 }}
  {{- with include "ferry.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
data:
  first: "06:00"
