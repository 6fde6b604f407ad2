{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "HorizontalPodAutoscaler/parcel-controller-manager") }}{{ $patched }}
{{- else if and .Values.controllerManager.enabled .Values.controllerManager.autoscaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: parcel-controller-manager
  namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: parcel-controller-manager
  minReplicas: {{ .Values.controllerManager.autoscaling.minReplicas | int64 }}
  maxReplicas: {{ .Values.controllerManager.autoscaling.maxReplicas | int64 }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: {{ .Values.controllerManager.autoscaling.targetCPUUtilizationPercentage | int64 }}
{{- end }}
