# What `prometheus.enabled` adds to the chart.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: depot-system
namePrefix: depot-
resources:
  - ../../../config/prometheus
