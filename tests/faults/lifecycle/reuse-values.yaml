# Right: after `helm upgrade --reuse-values`, whatever the user never set is the new chart's (image, flags, a new workload),
# and what they did set stays. Second best: the upgrade is refused before it changes anything. The test makes version 2.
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
          args: [--old-flag]
