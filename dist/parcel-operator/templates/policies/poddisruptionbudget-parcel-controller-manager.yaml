{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "PodDisruptionBudget/parcel-controller-manager") }}{{ $patched }}
{{- else if and .Values.controllerManager.enabled .Values.controllerManager.podDisruptionBudget.enabled }}
{{- $selectorLabels := dict "app.kubernetes.io/name" "parcel-operator" "control-plane" "controller-manager" }}
apiVersion: policy/v1
kind: PodDisruptionBudget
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
  selector:
    matchLabels:
      {{- toYaml $selectorLabels | nindent 6 }}
  {{- if and (kindIs "invalid" .Values.controllerManager.podDisruptionBudget.minAvailable)
    (not (kindIs "invalid" .Values.controllerManager.podDisruptionBudget.maxUnavailable)) }}
  maxUnavailable: {{ include "parcel-operator.json" .Values.controllerManager.podDisruptionBudget.maxUnavailable }}
  {{- end }}
  {{- with include "parcel-operator.setFields" (pick .Values.controllerManager.podDisruptionBudget "minAvailable"
      "unhealthyPodEvictionPolicy") }}
  {{- . | nindent 2 }}
  {{- end }}
{{- end }}
