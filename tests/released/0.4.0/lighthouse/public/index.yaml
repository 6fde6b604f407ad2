apiVersion: v1
entries:
  lighthouse:
    - apiVersion: v2
      name: lighthouse
      version: "2.0.0"
      appVersion: latest
      description: A Helm chart for lighthouse
      type: application
      kubeVersion: ">=1.25.0"
      annotations:
        artifacthub.io/changes: |
          - kind: added
            description: The first release.
        artifacthub.io/images: |
          - name: lighthouse
            image: example.com/lighthouse:latest
      created: "2026-12-31T20:11:22Z"
      digest: aa0628b9843e447e4583e1e87555cbcc80bb2f1485dac8d7f8a3c99223b70389
      urls:
        - https://charts.example.com/lighthouse-2.0.0.tgz
generated: "2026-12-31T20:11:22Z"
