# Right: Argo CD prunes nothing that holds data when a version or a value drops it. It reads Helm's keep policy only
# as Delete=false, so the objects need Prune=false or Prune=confirm too. (Argo CD is not run: the test reads the render.)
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
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: demo-data, namespace: demo-system}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: demo-growing
  resources: {requests: {storage: 1Gi}}
