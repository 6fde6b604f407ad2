{{- if $patched := include "lighthouse.applyPatches" (list $ "Role/lighthouse-manager-extra") }}{{ $patched }}
{{- else if .Values.serviceAccounts.manager.extraRules }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "{{ .Values.serviceAccounts.manager.name }}-extra"
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    {{- include "lighthouse.labels" (dict "root" $) | nindent 4 }}
  {{- with include "lighthouse.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
rules:
  {{- include "lighthouse.yaml" .Values.serviceAccounts.manager.extraRules | nindent 2 }}
{{- end }}
