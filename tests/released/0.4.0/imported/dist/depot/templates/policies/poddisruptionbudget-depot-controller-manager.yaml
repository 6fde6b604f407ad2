{{- if $patched := include "depot.applyPatches" (list $ "PodDisruptionBudget/depot-controller-manager") }}{{ $patched }}
{{- else if and .Values.manager.enabled .Values.manager.podDisruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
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
  selector:
    matchLabels:
      control-plane: controller-manager
  {{- if and (kindIs "invalid" .Values.manager.podDisruptionBudget.minAvailable)
    (not (kindIs "invalid" .Values.manager.podDisruptionBudget.maxUnavailable)) }}
  maxUnavailable: {{ include "depot.json" .Values.manager.podDisruptionBudget.maxUnavailable }}
  {{- end }}
  {{- if not (kindIs "invalid" .Values.manager.podDisruptionBudget.minAvailable) }}
  minAvailable: {{ include "depot.json" .Values.manager.podDisruptionBudget.minAvailable }}
  {{- end }}
{{- end }}
