{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "NetworkPolicy/parcel-controller-manager") }}{{ $patched }}
{{- else if .Values.networkPolicies.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: parcel-controller-manager
  namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  ingress:
    - ports:
        - port: metrics
        - port: webhook
  podSelector:
    matchLabels:
      app.kubernetes.io/name: parcel-operator
      control-plane: controller-manager
{{- end }}
