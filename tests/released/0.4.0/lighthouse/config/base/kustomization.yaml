namespace: lighthouse-system
resources: [all.yaml]
