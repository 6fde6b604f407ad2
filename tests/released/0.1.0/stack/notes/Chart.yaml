apiVersion: v2
name: notes
version: 0.3.0
owner: harbour office
deprecated: no
keywords: [tides, 24]
annotations: {checked: true}
dependencies:
- {name: cache, version: ^1, repository: "file://../cache", enabled: true}
