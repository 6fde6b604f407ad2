{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "ServiceMonitor/parcel-metrics") }}{{ $patched }}
{{- else if .Values.monitoring.serviceMonitor.enabled }}
{{- $selectorLabels := dict "app.kubernetes.io/component" "metrics" "app.kubernetes.io/name" "parcel-operator" }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: parcel-metrics
  namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $ "extra" .Values.monitoring.serviceMonitor.labels) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  endpoints:
    - port: metrics
  namespaceSelector:
    matchNames:
      - {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
  selector:
    matchLabels:
      {{- toYaml $selectorLabels | nindent 6 }}
{{- end }}
