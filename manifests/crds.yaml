apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: depots.parcel.example.com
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
                  For example: {{ .Recipient }}, {{ .Postcode }}
                type: string
          status:
            type: object
            properties:
              readyLanes:
                type: integer
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    cert-manager.io/inject-ca-from: parcel-system/parcel-serving-cert
  name: routes.parcel.example.com
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: parcel-webhook-service
          namespace: parcel-system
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
