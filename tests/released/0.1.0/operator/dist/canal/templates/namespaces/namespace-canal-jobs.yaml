{{- if and .Values.jobs.create (ne .Values.jobs.namespace .Release.Namespace) }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Values.jobs.namespace | quote }}
  annotations:
    helm.sh/resource-policy: keep
    {{- with include "canal.annotations" (dict "root" $ "own" (list "helm.sh/resource-policy")) }}
    {{- . | nindent 4 }}
    {{- end }}
  labels:
    {{- include "canal.labels" (dict "root" $) | nindent 4 }}
{{- end }}
