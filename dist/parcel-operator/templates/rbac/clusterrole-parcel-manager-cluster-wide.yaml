{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "ClusterRole/parcel-manager-cluster-wide") }}{{ $patched }}
{{- else if and .Values.rbac.create .Values.rbac.namespaced }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "parcel-operator.json" (print "parcel-manager-cluster-wide"
      (print "-" (.Values.namespaceOverride | default .Release.Namespace))) }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
rules:
  - apiGroups:
      - parcel.example.com
    resources:
      - routes
    verbs:
      - get
      - list
      - patch
      - update
      - watch
{{- end }}
