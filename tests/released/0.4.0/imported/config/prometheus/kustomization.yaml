resources: [monitor.yaml]
