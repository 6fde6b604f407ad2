{{- if and .Values.operator.enabled .Values.operator.podDisruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "canal.name" (dict "root" $ "suffix" "keeper") | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "canal.labels" (dict "root" $) | nindent 4 }}
  {{- with include "canal.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  selector:
    matchLabels:
      app: keeper
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
  {{- if kindIs "invalid" .Values.operator.podDisruptionBudget.minAvailable }}
  maxUnavailable: {{ include "canal.json" .Values.operator.podDisruptionBudget.maxUnavailable }}
  {{- end }}
  {{- if not (kindIs "invalid" .Values.operator.podDisruptionBudget.minAvailable) }}
  minAvailable: {{ include "canal.json" .Values.operator.podDisruptionBudget.minAvailable }}
  {{- end }}
{{- end }}
