{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "ClusterRoleBinding/parcel-manager") }}{{ $patched }}
{{- else if and .Values.rbac.create (not .Values.rbac.namespaced) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: parcel-manager
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: parcel-manager
subjects:
  - name: {{ .Values.serviceAccounts.controllerManager.name | quote }}
    namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
    kind: ServiceAccount
{{- end }}
