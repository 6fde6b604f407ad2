apiVersion: v1
entries:
  harbour:
    - apiVersion: v2
      name: harbour
      version: "2.0.0"
      appVersion: "2.0.0"
      description: A Helm chart for harbour
      type: application
      dependencies:
        - name: cache
          version: "1.2.0"
          condition: store.enabled
          tags:
            - storage
          import-values:
            - child: shared
              parent: store.imported
          alias: store
      annotations:
        artifacthub.io/changes: |
          - kind: added
            description: The first release.
      created: "2026-12-26T06:37:51Z"
      digest: 286ec0af31737fde6ef997e137d09caa1c02835973fff3c73ceccdd5e3dc4508
      urls:
        - https://charts.example.com/harbour/harbour-2.0.0.tgz
  harbour-crds:
    - apiVersion: v2
      name: harbour-crds
      version: "2.0.0"
      appVersion: "2.0.0"
      description: A Helm chart for harbour-crds
      type: application
      annotations:
        artifacthub.io/crds: |
          - kind: Dock
            version: v1
            name: docks.harbour.example.com
            displayName: Dock
            description: Dock
        artifacthub.io/changes: |
          - kind: added
            description: The first release.
      created: "2026-12-26T06:37:51Z"
      digest: c95cd7df60337e5ea02458b36af31790bcbc01c2f02a9199f4848ac5dabba22c
      urls:
        - https://charts.example.com/harbour/harbour-crds-2.0.0.tgz
  notes:
    - apiVersion: v2
      name: notes
      version: "2.0.0"
      deprecated: false
      keywords:
        - tides
        - "24"
      annotations:
        checked: "true"
        artifacthub.io/changes: |
          - kind: added
            description: The first release.
      appVersion: "2.0.0"
      dependencies:
        - name: cache
          version: "1.2.0"
      created: "2026-12-26T06:37:51Z"
      digest: ce4c61799099fb5eceaec85a20db1a09e6a5e0bf1aabc9c06c7cf9bb08ea1ef5
      urls:
        - https://charts.example.com/harbour/notes-2.0.0.tgz
generated: "2026-12-26T06:37:51Z"
