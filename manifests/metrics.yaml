apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: metrics
    app.kubernetes.io/name: parcel-operator
  name: parcel-metrics
  namespace: parcel-system
spec:
  ports:
  - name: metrics
    port: 8443
    targetPort: metrics
  selector:
    app.kubernetes.io/name: parcel-operator
    control-plane: controller-manager
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: parcel-controller-manager
  namespace: parcel-system
spec:
  ingress:
  - ports:
    - port: metrics
    - port: webhook
  podSelector:
    matchLabels:
      app.kubernetes.io/name: parcel-operator
      control-plane: controller-manager
