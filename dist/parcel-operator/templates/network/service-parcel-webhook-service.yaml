{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "Service/parcel-webhook-service") }}{{ $patched }}
{{- else }}
{{- $values := .Values.services.webhookService }}
apiVersion: v1
kind: Service
metadata:
  name: parcel-webhook-service
  namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $ "extra" $values.labels) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $ "extra" $values.annotations) }}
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
  {{- if ne $values.type "ClusterIP" }}
  type: {{ $values.type | quote }}
  {{- end }}
  {{- if $values.loadBalancerClass }}
  loadBalancerClass: {{ $values.loadBalancerClass | quote }}
  {{- end }}
  {{- if $values.loadBalancerIP }}
  loadBalancerIP: {{ $values.loadBalancerIP | quote }}
  {{- end }}
  {{- with include "parcel-operator.setFields" (pick $values "ipFamilyPolicy" "ipFamilies" "externalTrafficPolicy"
      "loadBalancerSourceRanges") }}
  {{- . | nindent 2 }}
  {{- end }}
{{- end }}
