{{- /* The object is the last branch. A helper may give it back with the installer's patches. */}}
{{- if $patched := include "parcel-operator.applyPatches" (list $ "Service/parcel-metrics") }}{{ $patched }}
{{- else }}
{{- $values := .Values.services.metrics }}
apiVersion: v1
kind: Service
metadata:
  name: parcel-metrics
  namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/component: metrics
    app.kubernetes.io/name: parcel-operator
    {{- include "parcel-operator.labels" (dict "root" $ "extra" $values.labels
        "own" (list "app.kubernetes.io/component" "app.kubernetes.io/name")) | nindent 4 }}
  {{- with include "parcel-operator.annotations" (dict "root" $ "extra" $values.annotations) }}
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
  {{- if ne $values.type "ClusterIP" }}
  type: {{ $values.type | quote }}
  {{- end }}
  {{- if $values.loadBalancerClass }}
  loadBalancerClass: {{ $values.loadBalancerClass | quote }}
  {{- end }}
  {{- if $values.loadBalancerIP }}
  loadBalancerIP: {{ $values.loadBalancerIP | quote }}
  {{- end }}
  {{- with include "parcel-operator.setFields" (pick $values "ipFamilyPolicy" "ipFamilies" "externalTrafficPolicy"
      "loadBalancerSourceRanges") }}
  {{- . | nindent 2 }}
  {{- end }}
{{- end }}
