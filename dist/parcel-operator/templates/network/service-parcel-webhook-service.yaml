apiVersion: v1
kind: Service
metadata:
  name: parcel-webhook-service
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (list $) | nindent 4 }}
spec:
  ports:
    - port: 443
      targetPort: webhook
  selector:
    app.kubernetes.io/name: parcel-operator
    control-plane: controller-manager
