apiVersion: v1
kind: Secret
metadata:
  name: lighthouse-signals
stringData:
  pattern: two long and one short
