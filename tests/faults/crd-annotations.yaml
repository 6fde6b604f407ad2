# Right: see crd-annotations.toml.
apiVersion: apps/v1
kind: Deployment
metadata: {name: demo-manager, namespace: demo-system}
spec:
  selector: {matchLabels: {app: demo-manager}}
  template:
    metadata: {labels: {app: demo-manager}}
    spec:
      containers:
      - name: manager
        image: registry.example.com/demo/demo-manager:v1.0.0
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: stores.demo.example.com}
spec:
  group: demo.example.com
  scope: Namespaced
  names: {kind: Store, plural: stores, singular: store}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
