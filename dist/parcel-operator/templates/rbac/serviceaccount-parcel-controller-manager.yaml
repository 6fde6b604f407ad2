{{- if .Values.serviceAccounts.controllerManager.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Values.serviceAccounts.controllerManager.name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $ "extra" .Values.serviceAccounts.controllerManager.annotations) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
{{- end }}
