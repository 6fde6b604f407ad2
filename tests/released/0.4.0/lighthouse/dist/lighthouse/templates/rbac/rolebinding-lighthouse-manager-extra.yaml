{{- if $patched := include "lighthouse.applyPatches" (list $ "RoleBinding/lighthouse-manager-extra") }}{{ $patched }}
{{- else if .Values.serviceAccounts.manager.extraRules }}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "{{ .Values.serviceAccounts.manager.name }}-extra"
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    {{- include "lighthouse.labels" (dict "root" $) | nindent 4 }}
  {{- with include "lighthouse.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
roleRef:
  name: {{ include "lighthouse.json" (include "lighthouse.text" (print .Values.serviceAccounts.manager.name "-extra")) }}
  apiGroup: rbac.authorization.k8s.io
  kind: Role
subjects:
  - name: {{ .Values.serviceAccounts.manager.name | quote }}
    namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
    kind: ServiceAccount
{{- end }}
