crds:
  # -- Install the CRDs, and upgrade them with the release.
  enabled: true
  # -- Leave the CRDs in place on uninstall. Deleting a CRD deletes every object of its kind.
  keep: true

rbac:
  # -- Create the roles and their bindings. Turn off to grant the permissions yourself.
  create: true

# The Deployment parcel-controller-manager.
controllerManager:
  # -- Number of pods. Set to null to leave that to an autoscaler.
  replicas: 1
  image:
    # -- Registry of the manager container's image.
    registry: registry.example.com
    # -- Repository of the image.
    repository: parcel/operator
    # -- Tag of the image.
    tag: v0.1.0
    # -- Digest of the image, as `sha256:…`. It takes precedence over the tag.
    digest: ""
    # -- Always, IfNotPresent or Never. Empty leaves it to Kubernetes.
    pullPolicy: ""
  # -- CPU and memory requests and limits of the manager container.
  resources:
    limits:
      memory: 128Mi
    requests:
      cpu: 10m
      memory: 64Mi
  containers:
    metricsProxy:
      image:
        # -- Registry of the metrics-proxy container's image.
        registry: registry.example.com
        # -- Repository of the image.
        repository: parcel/metrics-proxy
        # -- Tag of the image.
        tag: v1.3.0
        # -- Digest of the image, as `sha256:…`. It takes precedence over the tag.
        digest: ""
        # -- Always, IfNotPresent or Never. Empty leaves it to Kubernetes.
        pullPolicy: ""
      # -- CPU and memory requests and limits of the metrics-proxy container.
      resources: {}
