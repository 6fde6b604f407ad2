# Right result: after an install, `helm upgrade --set db.updateStrategy.type=OnDelete` works.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: demo-db, namespace: demo-system}
spec:
  selector: {matchLabels: {app: demo-db}}
  template:
    metadata: {labels: {app: demo-db}}
    spec:
      containers: [{name: db, image: "example.com/db:v1.0.0"}]
