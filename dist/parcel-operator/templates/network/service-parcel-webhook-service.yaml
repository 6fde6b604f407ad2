apiVersion: v1
kind: Service
metadata:
  name: parcel-webhook-service
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $ "extra" .Values.services.webhookService.annotations) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  ports:
    - port: 443
      targetPort: webhook
  selector:
    app.kubernetes.io/name: parcel-operator
    control-plane: controller-manager
  {{- if ne .Values.services.webhookService.type "ClusterIP" }}
  type: {{ .Values.services.webhookService.type | quote }}
  {{- end }}
  {{- if not (kindIs "invalid" .Values.services.webhookService.ipFamilyPolicy) }}
  ipFamilyPolicy: {{ .Values.services.webhookService.ipFamilyPolicy | quote }}
  {{- end }}
  {{- with .Values.services.webhookService.ipFamilies }}
  ipFamilies:
    {{- include "parcel-operator.yaml" . | nindent 4 }}
  {{- end }}
