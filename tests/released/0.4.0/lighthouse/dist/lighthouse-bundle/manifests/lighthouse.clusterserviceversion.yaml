apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: "[]"
    capabilities: Basic Install
  name: lighthouse.v2.0.0
  namespace: placeholder
spec:
  displayName: Lighthouse
  install:
    spec:
      deployments:
        - name: lighthouse-manager
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: lighthouse
            template:
              metadata:
                labels:
                  app: lighthouse
              spec:
                containers:
                  - env:
                      - name: BEAM
                        value: wide
                    image: example.com/lighthouse:latest
                    name: manager
                serviceAccountName: lighthouse-manager
      permissions:
        - rules: []
          serviceAccountName: lighthouse-manager
    strategy: deployment
  installModes:
    - supported: false
      type: OwnNamespace
    - supported: false
      type: SingleNamespace
    - supported: false
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
  minKubeVersion: "1.25.0"
  version: "2.0.0"
