apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: parcel-metrics
  namespace: parcel-system
spec:
  endpoints:
  - port: metrics
  namespaceSelector:
    matchNames:
    - parcel-system
  selector:
    matchLabels:
      app.kubernetes.io/component: metrics
      app.kubernetes.io/name: parcel-operator
