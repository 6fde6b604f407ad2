apiVersion: v1
kind: ServiceAccount
metadata:
  name: parcel-controller-manager
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (list $) | nindent 4 }}
