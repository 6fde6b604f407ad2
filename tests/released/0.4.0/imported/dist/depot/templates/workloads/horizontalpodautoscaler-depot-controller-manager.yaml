{{- if $patched := include "depot.applyPatches" (list $ "HorizontalPodAutoscaler/depot-controller-manager") }}{{ $patched }}
{{- else if and .Values.manager.enabled .Values.manager.autoscaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "depot.scheme" (dict "root" $ "scheme" "{fullname}{cut}-controller-manager") | quote }}
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    {{- include "depot.labels" (dict "root" $) | nindent 4 }}
  {{- with include "depot.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  scaleTargetRef:
    name: {{ include "depot.scheme" (dict "root" $ "scheme" "{fullname}{cut}-controller-manager") | quote }}
    apiVersion: apps/v1
    kind: Deployment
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
