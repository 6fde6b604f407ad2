{{- if $patched := include "depot.applyPatches" (list $ "ServiceMonitor/depot-controller-manager-metrics-monitor") }}{{ $patched }}
{{- else if and .Values.prometheus.enabled .Values.monitoring.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "depot.scheme" (dict "root" $ "scheme" "{fullname}{cut}-controller-manager-metrics-monitor") | quote }}
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    {{- include "depot.labels" (dict "root" $ "extra" .Values.monitoring.serviceMonitor.labels) | nindent 4 }}
  {{- with include "depot.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  endpoints:
    - path: /metrics
      port: https
      scheme: https
  selector:
    matchLabels:
      control-plane: controller-manager
{{- end }}
