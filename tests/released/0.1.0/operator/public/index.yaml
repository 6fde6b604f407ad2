apiVersion: v1
entries:
  canal:
    - apiVersion: v2
      name: canal
      version: "1.0.0"
      appVersion: "1.1"
      description: Keeps the locks of a canal
      type: application
      kubeVersion: ">=1.25.0-0"
      home: https://example.com/canal
      icon: https://example.com/canal.svg
      sources:
        - https://example.com/canal/source
      keywords:
        - canal
      maintainers:
        - name: The canal team
          email: canal@example.com
          url: https://example.com/team
      deprecated: true
      annotations:
        artifacthub.io/crds: |
          - kind: Lock
            version: v1
            name: locks.canal.example.com
            displayName: Lock
            description: Lock
        artifacthub.io/images: |
          - name: dredger
            image: registry.example.com/canal/dredger:2.0
          - name: proxy
            image: registry.example.com/canal/proxy:1.0
          - name: pump
            image: registry.example.com/canal/pump:1.1
        team: water
        artifacthub.io/changes: |
          - kind: added
            description: The first release.
      dependencies:
        - name: crds
          version: "1.0.0"
      created: "2026-12-26T06:38:31Z"
      digest: 763e3d8aa49d032a09c5d3b65b6d39ccce2b376ea7a8ed5ab6b4492e283274ec
      urls:
        - canal-1.0.0.tgz
generated: "2026-12-26T06:38:31Z"
