{{- if $patched := include "depot.applyPatches" (list $ "Service/depot-controller-manager-metrics-service") }}{{ $patched }}
{{- else if .Values.metrics.enabled }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "depot.scheme" (dict "root" $ "scheme" "{fullname}{cut}-controller-manager-metrics-service") | quote }}
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    control-plane: controller-manager
    {{- include "depot.labels" (dict "root" $ "own" (list "control-plane")) | nindent 4 }}
  {{- with include "depot.annotations" (dict "root" $ "extra" .Values.services.controllerManagerMetricsService.annotations) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  ports:
    - name: https
      port: {{ .Values.metrics.port | int64 }}
      targetPort: {{ .Values.metrics.port | int64 }}
  selector:
    control-plane: controller-manager
  {{- if ne .Values.services.controllerManagerMetricsService.type "ClusterIP" }}
  type: {{ .Values.services.controllerManagerMetricsService.type | quote }}
  {{- end }}
  {{- with include "depot.setFields" (pick .Values.services.controllerManagerMetricsService "ipFamilyPolicy" "ipFamilies") }}
  {{- . | nindent 2 }}
  {{- end }}
{{- end }}
