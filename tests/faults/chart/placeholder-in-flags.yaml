# Right: manager.flags.skip-namespace: ["{{ .Release.Namespace }}", kube-system] names the release namespace, as the same
# text does in the default of `args`, or is refused.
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
          args: [--skip-namespace=demo-system]
