# notes 2.0.0, for `kubectl apply --server-side -f install.yaml`.
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cache
data:
  size: small
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: notes
