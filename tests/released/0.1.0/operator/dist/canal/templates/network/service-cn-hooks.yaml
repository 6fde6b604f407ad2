apiVersion: v1
kind: Service
metadata:
  name: {{ include "canal.name" (dict "root" $ "suffix" "hooks" "limit" 63) | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "canal.labels" (dict "root" $) | nindent 4 }}
  {{- with include "canal.annotations" (dict "root" $ "extra" .Values.services.hooks.annotations) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  selector:
    app: keeper
    app.kubernetes.io/instance: {{ .Release.Name | quote }}
  ports:
    - port: 443
      targetPort: https
  {{- if ne .Values.services.hooks.type "ClusterIP" }}
  type: {{ .Values.services.hooks.type | quote }}
  {{- end }}
  {{- if not (kindIs "invalid" .Values.services.hooks.ipFamilyPolicy) }}
  ipFamilyPolicy: {{ .Values.services.hooks.ipFamilyPolicy | quote }}
  {{- end }}
  {{- with .Values.services.hooks.ipFamilies }}
  ipFamilies:
    {{- include "canal.yaml" . | nindent 4 }}
  {{- end }}
