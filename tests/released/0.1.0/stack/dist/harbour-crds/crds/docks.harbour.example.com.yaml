apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: docks.harbour.example.com
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: harbour.example.com
  scope: Cluster
  names:
    kind: Dock
    plural: docks
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
