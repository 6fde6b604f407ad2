{{- if $patched := include "parcel-operator.applyPatches" (list $ "Service/parcel-webhook-service") }}{{ $patched }}
{{- else }}
{{- $values := .Values.services }}
apiVersion: v1
kind: Service
metadata:
  name: parcel-webhook-service
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $ "extra" $values.webhookService.labels) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $ "extra" $values.webhookService.annotations) }}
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
  {{- if ne $values.webhookService.type "ClusterIP" }}
  type: {{ $values.webhookService.type | quote }}
  {{- end }}
  {{- if $values.webhookService.loadBalancerClass }}
  loadBalancerClass: {{ $values.webhookService.loadBalancerClass | quote }}
  {{- end }}
  {{- if $values.webhookService.loadBalancerIP }}
  loadBalancerIP: {{ $values.webhookService.loadBalancerIP | quote }}
  {{- end }}
  {{- with include "parcel-operator.setFields" (pick $values.webhookService "ipFamilyPolicy" "ipFamilies"
      "externalTrafficPolicy" "loadBalancerSourceRanges") }}
  {{- . | nindent 2 }}
  {{- end }}
{{- end }}
