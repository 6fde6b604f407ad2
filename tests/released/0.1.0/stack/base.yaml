apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: docks.harbour.example.com}
spec:
  group: harbour.example.com
  scope: Cluster
  names: {kind: Dock, plural: docks}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: harbour-tides, namespace: harbour}
data: {HOME_NAMESPACE: harbour}
