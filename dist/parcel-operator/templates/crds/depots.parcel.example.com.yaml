{{- /* The object is the last branch. A helper may give it back with the installer's patches, and fitted to what the cluster has. */}}
{{- include "parcel-operator.restoreGroups" $ }}
{{- if $fitted := include "parcel-operator.onCluster" (dict "root" $ "crd" true "forwardOnly" .Values.crds.forwardOnly
    "sharedByReleases" .Values.rbac.namespaced) }}{{ $fitted }}
{{- else if $patched := include "parcel-operator.applyPatches" (list $
    "CustomResourceDefinition/depots.parcel.example.com") }}{{ $patched }}
{{- else if .Values.crds.enabled }}
{{- $values := .Values.crds }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: depots.parcel.example.com
  labels:
    {{- include "parcel-operator.labels" (dict "root" $ "extra" $values.labels) | nindent 4 }}
  annotations:
    {{- if $values.keep }}
    helm.sh/resource-policy: keep
    {{- end }}
    {{- with include "parcel-operator.annotations" (dict "root" $ "extra" $values.annotations
        "own" (list "helm.sh/resource-policy") "sync" (list (ternary "Prune=false" "" $values.keep))) }}
    {{- . | nindent 4 }}
    {{- end }}
spec:
  group: parcel.example.com
  names:
    kind: Depot
    listKind: DepotList
    plural: depots
    singular: depot
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          description: A Depot sorts parcels onto routes.
          type: object
          properties:
            spec:
              type: object
              required:
                - lanes
              properties:
                lanes:
                  description: How many sorters run side by side.
                  type: integer
                  minimum: 1
                label:
                  description: |-
                    The text printed on each parcel, as a Go template.
                    For example: {{`{{ .Recipient }}`}}, {{`{{ .Postcode }}`}}
                  type: string
            status:
              type: object
              properties:
                readyLanes:
                  type: integer
{{- end }}
