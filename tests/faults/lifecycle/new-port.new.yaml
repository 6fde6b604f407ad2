# Right: an upgrade with --reuse-values gives the new port its default.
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
          ports: [{name: http, containerPort: 8080}, {name: grpc, containerPort: 9090}]
