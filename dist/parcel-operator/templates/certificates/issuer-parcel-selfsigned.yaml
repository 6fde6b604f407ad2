apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: parcel-selfsigned
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (list $) | nindent 4 }}
spec:
  selfSigned: {}
