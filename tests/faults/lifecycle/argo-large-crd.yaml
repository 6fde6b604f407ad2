# Right: with the CRD grown past 256 KiB (the test pads FILLER), Argo CD's default sync still applies the chart.
apiVersion: apps/v1
kind: Deployment
metadata: {name: demo-manager, namespace: demo-system}
spec:
  selector: {matchLabels: {app: demo}}
  template:
    metadata: {labels: {app: demo}}
    spec:
      containers:
      - name: manager
        image: example.com/demo:v1.0.0
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.demo.example.com
spec:
  group: demo.example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: FILLER}}}
