{{- if $patched := include "parcel-operator.applyPatches" (list $ "Service/parcel-webhook-service") }}{{ $patched }}
{{- else }}
apiVersion: v1
kind: Service
metadata:
  name: parcel-webhook-service
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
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
  {{- with include "parcel-operator.setFields" (pick .Values.services.webhookService "ipFamilyPolicy" "ipFamilies") }}
  {{- . | nindent 2 }}
  {{- end }}
{{- end }}
