apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: metrics
    app.kubernetes.io/name: parcel-operator
    {{- include "parcel-operator.labels" (list $) | nindent 4 }}
  name: parcel-metrics
  namespace: {{ .Release.Namespace | quote }}
spec:
  ports:
    - name: metrics
      port: 8443
      targetPort: metrics
  selector:
    app.kubernetes.io/name: parcel-operator
    control-plane: controller-manager
