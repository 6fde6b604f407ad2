apiVersion: v1
kind: ConfigMap
metadata:
  name: harbour-tides
  namespace: {{ default .Release.Namespace .Values.home | quote }}
  labels:
    {{- include "harbour.labels" (dict "root" $) | nindent 4 }}
  {{- with include "harbour.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
data:
  HOME_NAMESPACE: {{ default .Release.Namespace .Values.home | quote }}
