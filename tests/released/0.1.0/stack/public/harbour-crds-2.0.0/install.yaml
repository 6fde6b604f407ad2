# harbour-crds 2.0.0, for `kubectl apply --server-side -f install.yaml`.
---
apiVersion: v1
kind: Namespace
metadata:
  name: harbour
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: docks.harbour.example.com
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
