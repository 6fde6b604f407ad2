{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "Role/parcel-manager") }}{{ $patched }}
{{- else if and .Values.rbac.create .Values.rbac.namespaced }}
{{- range $namespace := .Values.rbac.namespaces | default (list (.Values.namespaceOverride | default .Release.Namespace)) | uniq }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: parcel-manager
  namespace: {{ $namespace | quote }}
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
      - depots
      - depots/status
    verbs:
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
{{- end }}
{{- end }}
