{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "ClusterRoleBinding/parcel-manager-cluster-wide") }}{{ $patched }}
{{- else if and .Values.rbac.create .Values.rbac.namespaced }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "parcel-operator.json" (print "parcel-manager-cluster-wide"
      (print "-" (.Values.namespaceOverride | default .Release.Namespace))) }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
roleRef:
  name: {{ include "parcel-operator.json" (print "parcel-manager-cluster-wide"
      (print "-" (.Values.namespaceOverride | default .Release.Namespace))) }}
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
subjects:
  - name: {{ .Values.serviceAccounts.controllerManager.name | quote }}
    namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
    kind: ServiceAccount
{{- end }}
