apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: controller-manager-metrics-monitor, namespace: system}
spec:
  selector:
    matchLabels:
      control-plane: controller-manager
  endpoints:
  - {port: https, path: /metrics, scheme: https}
