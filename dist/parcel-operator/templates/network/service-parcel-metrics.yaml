{{- if $patched := include "parcel-operator.applyPatches" (list $ "Service/parcel-metrics") }}{{ $patched }}
{{- else }}
{{- $values := .Values.services }}
apiVersion: v1
kind: Service
metadata:
  name: parcel-metrics
  namespace: {{ default .Release.Namespace .Values.namespaceOverride | quote }}
  labels:
    app.kubernetes.io/component: metrics
    app.kubernetes.io/name: parcel-operator
    {{- include "parcel-operator.labels" (dict "root" $ "extra" $values.metrics.labels
        "own" (list "app.kubernetes.io/component" "app.kubernetes.io/name")) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $ "extra" $values.metrics.annotations) }}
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
  {{- if ne $values.metrics.type "ClusterIP" }}
  type: {{ $values.metrics.type | quote }}
  {{- end }}
  {{- if $values.metrics.loadBalancerClass }}
  loadBalancerClass: {{ $values.metrics.loadBalancerClass | quote }}
  {{- end }}
  {{- if $values.metrics.loadBalancerIP }}
  loadBalancerIP: {{ $values.metrics.loadBalancerIP | quote }}
  {{- end }}
  {{- with include "parcel-operator.setFields" (pick $values.metrics "ipFamilyPolicy" "ipFamilies"
      "externalTrafficPolicy" "loadBalancerSourceRanges") }}
  {{- . | nindent 2 }}
  {{- end }}
{{- end }}
