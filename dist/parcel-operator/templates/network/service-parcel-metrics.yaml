{{- if $patched := include "parcel-operator.applyPatches" (list $ "Service/parcel-metrics") }}{{ $patched }}
{{- else }}
apiVersion: v1
kind: Service
metadata:
  name: parcel-metrics
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    app.kubernetes.io/component: metrics
    app.kubernetes.io/name: parcel-operator
    {{- include "parcel-operator.labels" (dict "root" $ "own" (list "app.kubernetes.io/component" "app.kubernetes.io/name")) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $ "extra" .Values.services.metrics.annotations) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  ports:
    - name: metrics
      port: 8443
      targetPort: metrics
  selector:
    app.kubernetes.io/name: parcel-operator
    control-plane: controller-manager
  {{- if ne .Values.services.metrics.type "ClusterIP" }}
  type: {{ .Values.services.metrics.type | quote }}
  {{- end }}
  {{- with include "parcel-operator.setFields" (pick .Values.services.metrics "ipFamilyPolicy" "ipFamilies") }}
  {{- . | nindent 2 }}
  {{- end }}
{{- end }}
