# What the chart keeps from the one that was imported: selectors, labels, names of containers, and
# the fields that its values and switches act on. Delete what the manifests come to have themselves.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../config/default
patches:
  - target:
      kind: Deployment
      name: depot-controller-manager
    patch: |
      - {op: test, path: /spec/template/spec/containers/0/name, value: "manager"}
      - {op: test, path: /spec/template/spec/containers/0/args/1, value: "--leader-elect"}
      - {op: remove, path: /spec/template/spec/containers/0/args/1}
