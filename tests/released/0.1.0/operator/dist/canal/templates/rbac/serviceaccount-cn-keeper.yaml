{{- if .Values.serviceAccounts.keeper.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ default (include "canal.name" (dict "root" $ "suffix" "keeper")) .Values.serviceAccounts.keeper.name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "canal.labels" (dict "root" $) | nindent 4 }}
  {{- with include "canal.annotations" (dict "root" $ "extra" .Values.serviceAccounts.keeper.annotations) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
{{- end }}
