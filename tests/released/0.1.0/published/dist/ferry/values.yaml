# Settings for the whole release, shared with a parent chart and its other charts.
global:
  # -- Labels for every object and pod. A label that an object sets itself keeps its value.
  commonLabels: {}
  # -- Annotations for every object.
  commonAnnotations: {}

# The values of the chart cache.
cache: {}

# -- More objects to install with the release, as they are: template text in them is not evaluated.
extraObjects: []
