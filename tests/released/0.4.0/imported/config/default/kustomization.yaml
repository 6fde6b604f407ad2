namespace: depot-system
namePrefix: depot-
resources:
- ../crd
- ../manager
- metrics.yaml
#- ../prometheus
