{{- if .Values.components.ledger.enabled }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: harbour-ledger
  namespace: {{ default .Release.Namespace .Values.home | quote }}
  labels:
    {{- include "harbour.labels" (dict "root" $) | nindent 4 }}
  {{- with include "harbour.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  accessModes:
    - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
{{- end }}
