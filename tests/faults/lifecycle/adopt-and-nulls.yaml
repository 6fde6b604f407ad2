# Right: (1) `kubectl apply -f` of this, then `helm install --take-ownership` of its chart, works under Helm 4;
# (2) a null given with the README's upgrade removes the flag or variable, and stays in force.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: demo-manager
  namespace: demo-system
  labels: {app.kubernetes.io/managed-by: kustomize}
spec:
  replicas: 1
  selector: {matchLabels: {app: demo}}
  template:
    metadata: {labels: {app: demo}}
    spec:
      containers:
        - name: manager
          image: example.com/demo:v1.0.0
          args: [--leader-elect, --log-level=info]
          env: [{name: MODE, value: plain}]
          resources: {limits: {cpu: 500m, memory: 128Mi}}
