{{- /* The object is the last branch. A helper may give it back with the installer's patches, and fitted to what the cluster has. */}}
{{- include "parcel-operator.restoreGroups" $ }}
{{- if $fitted := include "parcel-operator.onCluster" (dict "root" $ "crd" true "forwardOnly" .Values.crds.forwardOnly
    "sharedByReleases" .Values.rbac.namespaced) }}{{ $fitted }}
{{- else if $patched := include "parcel-operator.applyPatches" (list $
    "CustomResourceDefinition/routes.parcel.example.com") }}{{ $patched }}
{{- else if .Values.crds.enabled }}
{{- $values := .Values.crds }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: routes.parcel.example.com
  annotations:
    {{- if eq .Values.certificates.mode "certManager" }}
    cert-manager.io/inject-ca-from: "{{ .Values.namespaceOverride | default .Release.Namespace }}/parcel-serving-cert"
    {{- end }}
    {{- if $values.keep }}
    helm.sh/resource-policy: keep
    {{- end }}
    {{- with include "parcel-operator.annotations" (dict "root" $ "extra" $values.annotations
        "own" (list "cert-manager.io/inject-ca-from" "helm.sh/resource-policy")
        "sync" (list (ternary "Prune=false" "" $values.keep))) }}
    {{- . | nindent 4 }}
    {{- end }}
  labels:
    {{- include "parcel-operator.labels" (dict "root" $ "extra" $values.labels) | nindent 4 }}
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: parcel-webhook-service
          namespace: {{ .Values.namespaceOverride | default .Release.Namespace | quote }}
          path: /convert
        {{- if ne .Values.certificates.mode "certManager" }}
        caBundle: {{ include "parcel-operator.certificate" (dict "root" $ "name" "servingCert" "file" "ca.crt") }}
        {{- end }}
      conversionReviewVersions:
        - v1
  group: parcel.example.com
  names:
    kind: Route
    listKind: RouteList
    plural: routes
    singular: route
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: A Route leads through a series of depots.
          type: object
          properties:
            spec:
              type: object
              properties:
                stops:
                  type: array
                  items:
                    type: string
    - name: v1alpha1
      served: true
      storage: false
      schema:
        openAPIV3Schema:
          description: A Route leads from one depot to another.
          type: object
          properties:
            spec:
              type: object
              properties:
                from:
                  type: string
                to:
                  type: string
{{- end }}
