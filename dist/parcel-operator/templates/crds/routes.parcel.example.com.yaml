{{- if .Values.crds.enabled }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    cert-manager.io/inject-ca-from: "{{ .Release.Namespace }}/parcel-serving-cert"
    {{- if .Values.crds.keep }}
    helm.sh/resource-policy: keep
    {{- end }}
  name: routes.parcel.example.com
  labels:
    {{- include "parcel-operator.labels" (list $) | nindent 4 }}
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: parcel-webhook-service
          namespace: {{ .Release.Namespace | quote }}
          path: /convert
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
