resources: [crates.yaml]
