apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: parcel-serving-cert
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (list $) | nindent 4 }}
spec:
  dnsNames:
    - "parcel-webhook-service.{{ .Release.Namespace }}.svc"
    - "parcel-webhook-service.{{ .Release.Namespace }}.svc.cluster.local"
  issuerRef:
    kind: Issuer
    name: parcel-selfsigned
  secretName: parcel-webhook-tls
