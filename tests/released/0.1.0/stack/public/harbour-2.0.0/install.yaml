# harbour 2.0.0, for `kubectl apply --server-side -f install.yaml`.
---
apiVersion: v1
kind: Namespace
metadata:
  name: harbour
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: harbour-tides
  namespace: harbour
  labels:
    app.kubernetes.io/instance: harbour
    app.kubernetes.io/version: "2.0.0"
data:
  HOME_NAMESPACE: harbour
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: store
  namespace: harbour
data:
  size: large
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: harbour-ledger
  namespace: harbour
  labels:
    app.kubernetes.io/instance: harbour
    app.kubernetes.io/version: "2.0.0"
spec:
  accessModes:
    - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
