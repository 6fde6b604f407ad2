{{- if $patched := include "depot.applyPatches" (list $ "NetworkPolicy/depot-controller-manager") }}{{ $patched }}
{{- else if and .Values.manager.enabled .Values.manager.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "depot.scheme" (dict "root" $ "scheme" "{fullname}{cut}-controller-manager") | quote }}
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    {{- include "depot.labels" (dict "root" $) | nindent 4 }}
  {{- with include "depot.annotations" (dict "root" $) }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
spec:
  podSelector:
    matchLabels:
      control-plane: controller-manager
  policyTypes:
    - Ingress
  ingress:
    - ports:
        - port: 8443
          protocol: TCP
        - port: {{ .Values.manager.ports.health | int64 }}
          protocol: TCP
{{- end }}
