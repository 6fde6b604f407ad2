{{- if $patched := include "depot.applyPatches" (list $ "ServiceAccount/depot-controller-manager") }}{{ $patched }}
{{- else if .Values.serviceAccounts.controllerManager.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ default (include "depot.scheme" (dict "root" $ "scheme" "{fullname}{cut}-controller-manager"))
    .Values.serviceAccounts.controllerManager.name | quote }}
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    {{- include "depot.labels" (dict "root" $ "extra" .Values.serviceAccounts.controllerManager.labels) | nindent 4 }}
  {{- with include "depot.annotations" (dict "root" $ "extra" .Values.serviceAccounts.controllerManager.annotations) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
{{- end }}
