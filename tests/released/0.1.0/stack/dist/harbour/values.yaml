# Settings for the whole release, shared with a parent chart and its other charts.
global:
  # -- Labels for every object and pod. A label that an object sets itself keeps its value.
  commonLabels: {}
  # -- Annotations for every object.
  commonAnnotations: {}

# The parts of the chart.
components:
  ledger:
    # -- Keep a ledger.
    enabled: true

# -- The namespace to install into. Empty means the release's.
home: ""

# The values of the chart cache.
store:
  # -- Install the chart cache.
  enabled: true
  # -- Set by the chart's maintainers.
  size: large

# Switches for groups of dependencies.
tags: {}

# -- More objects to install with the release, as they are: template text in them is not evaluated.
extraObjects: []
