{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "ServiceAccount/parcel-controller-manager") }}{{ $patched }}
{{- else if .Values.serviceAccounts.controllerManager.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Values.serviceAccounts.controllerManager.name | quote }}
  namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $ "extra" .Values.serviceAccounts.controllerManager.labels) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $ "extra" .Values.serviceAccounts.controllerManager.annotations) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
{{- end }}
