{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "Role/parcel-controller-manager-extra") }}{{ $patched }}
{{- else if and .Values.rbac.create .Values.serviceAccounts.controllerManager.extraRules .Values.rbac.namespaced }}
{{- range $namespace := .Values.rbac.namespaces | default (list (.Values.namespaceOverride | default .Release.Namespace)) | uniq }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "{{ $.Values.serviceAccounts.controllerManager.name }}-extra"
  namespace: {{ $namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
rules:
  {{- include "parcel-operator.yaml" $.Values.serviceAccounts.controllerManager.extraRules | nindent 2 }}
{{- end }}
{{- end }}
