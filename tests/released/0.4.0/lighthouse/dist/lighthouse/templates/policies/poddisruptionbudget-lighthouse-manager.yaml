{{- if $patched := include "lighthouse.applyPatches" (list $ "PodDisruptionBudget/lighthouse-manager") }}{{ $patched }}
{{- else if and .Values.manager.enabled .Values.manager.podDisruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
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
  selector:
    matchLabels:
      app: lighthouse
  {{- if and (kindIs "invalid" .Values.manager.podDisruptionBudget.minAvailable)
    (not (kindIs "invalid" .Values.manager.podDisruptionBudget.maxUnavailable)) }}
  maxUnavailable: {{ include "lighthouse.json" .Values.manager.podDisruptionBudget.maxUnavailable }}
  {{- end }}
  {{- if not (kindIs "invalid" .Values.manager.podDisruptionBudget.minAvailable) }}
  minAvailable: {{ include "lighthouse.json" .Values.manager.podDisruptionBudget.minAvailable }}
  {{- end }}
{{- end }}
