apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: metrics
    app.kubernetes.io/name: parcel-operator
    {{- include "parcel-operator.labels" (dict "root" $ "own" (list "app.kubernetes.io/component" "app.kubernetes.io/name")) | nindent 4 }}
  name: parcel-metrics
  namespace: {{ .Release.Namespace | quote }}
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
  {{- if not (kindIs "invalid" .Values.services.metrics.ipFamilyPolicy) }}
  ipFamilyPolicy: {{ .Values.services.metrics.ipFamilyPolicy | quote }}
  {{- end }}
  {{- with .Values.services.metrics.ipFamilies }}
  ipFamilies:
    {{- include "parcel-operator.yaml" . | nindent 4 }}
  {{- end }}
