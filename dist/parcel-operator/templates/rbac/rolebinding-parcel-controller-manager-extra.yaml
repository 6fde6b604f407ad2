{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "RoleBinding/parcel-controller-manager-extra") }}{{ $patched }}
{{- else if and .Values.rbac.create .Values.serviceAccounts.controllerManager.extraRules .Values.rbac.namespaced }}
{{- range $namespace := .Values.rbac.namespaces | default (list (.Values.namespaceOverride | default .Release.Namespace)) | uniq }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "{{ $.Values.serviceAccounts.controllerManager.name }}-extra"
  namespace: {{ $namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
roleRef:
  name: {{ include "parcel-operator.json" (print $.Values.serviceAccounts.controllerManager.name "-extra") }}
  apiGroup: rbac.authorization.k8s.io
  kind: Role
subjects:
  - name: {{ $.Values.serviceAccounts.controllerManager.name | quote }}
    namespace: {{ $.Values.namespaceOverride | default $.Release.Namespace | quote }}
    kind: ServiceAccount
{{- end }}
{{- end }}
