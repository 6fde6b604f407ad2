{{- if .Values.enabled }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: locks.canal.example.com
  annotations:
    {{- if .Values.keep }}
    helm.sh/resource-policy: keep
    {{- end }}
    {{- with include "canal.crds.annotations" (dict "root" $ "own" (list "helm.sh/resource-policy")) }}
    {{- . | nindent 4 }}
    {{- end }}
  labels:
    {{- include "canal.crds.labels" (dict "root" $) | nindent 4 }}
spec:
  group: canal.example.com
  scope: Namespaced
  names:
    kind: Lock
    plural: locks
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
{{- end }}
