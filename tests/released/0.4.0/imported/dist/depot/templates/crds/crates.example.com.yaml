{{- if $patched := include "depot.applyPatches" (list $ "CustomResourceDefinition/crates.example.com") }}{{ $patched }}
{{- else if .Values.crd.enabled }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: crates.example.com
  labels:
    {{- include "depot.labels" (dict "root" $ "extra" .Values.crd.labels) | nindent 4 }}
  annotations:
    {{- if .Values.crd.keep }}
    helm.sh/resource-policy: keep
    {{- end }}
    {{- with include "depot.annotations" (dict "root" $ "extra" .Values.crd.annotations "own" (list "helm.sh/resource-policy")) }}
    {{- . | nindent 4 }}
    {{- end }}
spec:
  group: example.com
  names:
    kind: Crate
    plural: crates
  scope: Namespaced
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
      served: true
      storage: true
{{- end }}
