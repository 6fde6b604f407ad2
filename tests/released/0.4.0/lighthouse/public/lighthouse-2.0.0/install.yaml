# lighthouse 2.0.0, for `kubectl apply --server-side -f install.yaml`.
---
apiVersion: v1
kind: Namespace
metadata:
  name: lighthouse-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lighthouse-manager
  namespace: lighthouse-system
---
apiVersion: v1
kind: Secret
metadata:
  name: lighthouse-signals
  namespace: lighthouse-system
stringData:
  pattern: two long and one short
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lighthouse-manager
  namespace: lighthouse-system
spec:
  replicas: 1
  selector:
    matchLabels:
      app: lighthouse
  template:
    metadata:
      labels:
        app: lighthouse
    spec:
      containers:
        - env:
            - name: BEAM
              value: wide
          image: example.com/lighthouse:latest
          name: manager
      serviceAccountName: lighthouse-manager
