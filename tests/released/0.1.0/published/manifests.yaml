apiVersion: v1
kind: ConfigMap
metadata: {name: ferry-times, namespace: ferry}
data: {first: "06:00"}
