apiVersion: apps/v1
kind: Deployment
metadata: {name: lighthouse-manager}
spec:
  replicas: 1
  selector: {matchLabels: {app: lighthouse}}
  template:
    metadata: {labels: {app: lighthouse}}
    spec:
      serviceAccountName: lighthouse-manager
      containers:
        - name: manager
          image: example.com/lighthouse:latest
          env: [{name: BEAM, value: wide}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: lighthouse-manager}
---
apiVersion: v1
kind: Secret
metadata: {name: lighthouse-signals}
stringData: {pattern: two long and one short}
