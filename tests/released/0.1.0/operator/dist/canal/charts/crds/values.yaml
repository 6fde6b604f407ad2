# Settings for the whole release, shared with a parent chart and its other charts.
global:
  # -- A registry, such as a mirror, to pull the images of these values from in place of their own.
  imageRegistry: ""
  # -- Names of Secrets that the workloads' pods may pull images with, besides their own.
  imagePullSecrets: []
  # -- Labels for every object and pod. A label that an object sets itself keeps its value.
  commonLabels: {}
  # -- Annotations for every object.
  commonAnnotations: {}

# -- Install the CRDs, and upgrade them with the release.
enabled: true

# -- Leave the CRDs in place on uninstall. Deleting a CRD deletes every object of its kind.
keep: true
