{{- if $patched := include "lighthouse.applyPatches" (list $ "HorizontalPodAutoscaler/lighthouse-manager") }}{{ $patched }}
{{- else if and .Values.manager.enabled .Values.manager.autoscaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: lighthouse-manager
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    {{- include "lighthouse.labels" (dict "root" $) | nindent 4 }}
  {{- with include "lighthouse.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: lighthouse-manager
  minReplicas: {{ .Values.manager.autoscaling.minReplicas | int64 }}
  maxReplicas: {{ .Values.manager.autoscaling.maxReplicas | int64 }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: {{ .Values.manager.autoscaling.targetCPUUtilizationPercentage | int64 }}
{{- end }}
