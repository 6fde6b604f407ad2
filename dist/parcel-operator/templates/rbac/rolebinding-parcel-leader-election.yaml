{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "RoleBinding/parcel-leader-election") }}{{ $patched }}
{{- else if .Values.rbac.create }}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: parcel-leader-election
  namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: parcel-leader-election
subjects:
  - name: {{ .Values.serviceAccounts.controllerManager.name | quote }}
    namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
    kind: ServiceAccount
{{- end }}
