# Right: the chart installs, and an upgrade brings the CRD's new field `colour`, so that nothing prunes it.
# A version that adds the CRD and its instance upgrades too. The test makes the other versions.
apiVersion: apps/v1
kind: Deployment
metadata: {name: demo-manager, namespace: demo-system}
spec:
  replicas: 1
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
metadata: {name: widgets.demo.example.com}
spec:
  group: demo.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}

---
apiVersion: demo.example.com/v1
kind: Widget
metadata: {name: demo-default, namespace: demo-system}
spec:
  size: 1
