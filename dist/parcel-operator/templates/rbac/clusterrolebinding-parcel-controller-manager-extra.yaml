{{- if $patched := include "parcel-operator.applyPatches" (list $ "ClusterRoleBinding/parcel-controller-manager-extra") }}{{ $patched }}
{{- else if and .Values.rbac.create .Values.serviceAccounts.controllerManager.extraRules }}
{{- range $namespace := ternary
  (default (list (default .Release.Namespace .Values.namespaceOverride)) .Values.rbac.namespaces | uniq) (list "")
  .Values.rbac.namespaced }}
---
apiVersion: rbac.authorization.k8s.io/v1
{{- if $.Values.rbac.namespaced }}
kind: RoleBinding
{{- else }}
kind: ClusterRoleBinding
{{- end }}
metadata:
  name: "{{ $.Values.serviceAccounts.controllerManager.name }}-extra"
  {{- if $.Values.rbac.namespaced }}
  namespace: {{ $namespace | quote }}
  {{- end }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
roleRef:
  name: {{ include "parcel-operator.json" (include "parcel-operator.text" (print
        $.Values.serviceAccounts.controllerManager.name "-extra")) }}
  apiGroup: rbac.authorization.k8s.io
  {{- if $.Values.rbac.namespaced }}
  kind: Role
  {{- else }}
  kind: ClusterRole
  {{- end }}
subjects:
  - name: {{ $.Values.serviceAccounts.controllerManager.name | quote }}
    namespace: {{ default $.Release.Namespace $.Values.namespaceOverride | quote }}
    kind: ServiceAccount
{{- end }}
{{- end }}
