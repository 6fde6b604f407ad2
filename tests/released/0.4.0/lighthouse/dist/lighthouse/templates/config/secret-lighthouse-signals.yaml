{{- if $patched := include "lighthouse.applyPatches" (list $ "Secret/lighthouse-signals") }}{{ $patched }}
{{- else }}
apiVersion: v1
kind: Secret
metadata:
  name: lighthouse-signals
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    {{- include "lighthouse.labels" (dict "root" $) | nindent 4 }}
  {{- with include "lighthouse.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
stringData:
  pattern: two long and one short
{{- end }}
