{{- if $patched := include "depot.applyPatches" (list $ "Role/depot-controller-manager-extra") }}{{ $patched }}
{{- else if .Values.serviceAccounts.controllerManager.extraRules }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "{{ default (include "depot.scheme" (dict "root" $ "scheme" "{fullname}{cut}-controller-manager"))
    .Values.serviceAccounts.controllerManager.name }}-extra"
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    {{- include "depot.labels" (dict "root" $) | nindent 4 }}
  {{- with include "depot.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
rules:
  {{- include "depot.yaml" .Values.serviceAccounts.controllerManager.extraRules | nindent 2 }}
{{- end }}
