{{- if $patched := include "lighthouse.applyPatches" (list $ "ServiceAccount/lighthouse-manager") }}{{ $patched }}
{{- else if .Values.serviceAccounts.manager.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Values.serviceAccounts.manager.name | quote }}
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    {{- include "lighthouse.labels" (dict "root" $ "extra" .Values.serviceAccounts.manager.labels) | nindent 4 }}
  {{- with include "lighthouse.annotations" (dict "root" $ "extra" .Values.serviceAccounts.manager.annotations) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
{{- end }}
