# -- Replaces the chart's name within the names of objects.
nameOverride: ""

# -- Replaces the release's and the chart's name at the start of names.
fullnameOverride: ""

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

# The custom resource definitions.
crds:
  # -- Install the CRDs, and upgrade them with the release.
  enabled: true
  # -- Leave the CRDs in place on uninstall. Deleting a CRD deletes every object of its kind.
  keep: true

jobs:
  # -- The namespace that takes the place of canal-jobs.
  namespace: canal-jobs
  # -- Create the namespace that `jobs.namespace` names, unless it is the release's own.
  # Uninstalling leaves it in place.
  create: false

# -- Include spec.template.spec.containers.1.args.2 of Deployment/cn-keeper.
verbose: true

# -- Trace every boat.
debug: false

# -- Sets `--workers` of Deployment/cn-keeper.
workers: 4

# -- How much it logs. One of: info, debug.
level: info

# -- (string) Sets `stringData.token` of Secret/cn-token. Required.
token: null

# -- Sets `spec.template.spec.securityContext` of Deployment/cn-keeper.
podSecurity:
  runAsUser: 1000

# The Deployment cn-keeper.
operator:
  # -- Install this Deployment.
  enabled: true
  # -- Number of pods. Null leaves that to an autoscaler.
  replicas: 2
  # -- How pods are replaced. The type Recreate drops `rollingUpdate`; to switch a release to it,
  # Helm 4 may need `--server-side=false`.
  strategy: {}
  # The image of the pump container.
  image:
    # -- Registry of the image.
    registry: registry.example.com
    # -- Repository of the image. One that starts with a host replaces the registry too.
    repository: canal/pump
    # -- Tag of the image.
    tag: "1.1"
    # -- Digest of the image, as `sha256:…`. It takes precedence over the tag.
    digest: ""
    # -- Always, IfNotPresent or Never. Empty leaves that to Kubernetes.
    pullPolicy: ""
  # -- Arguments of the container. To add to them, use `extraArgs`. The chart fills in `{{ .Release.Namespace }}`
  # and `{{ .Values.workers }}` and `{{ name of Service cn-hooks }}`, and no other template text.
  args:
    - --peer={{ name of Service cn-hooks }}.{{ .Release.Namespace }}.svc
    - --workers={{ .Values.workers }}
  # -- More arguments, after the others.
  extraArgs: []
  # -- Variables by name: each is text or `{valueFrom: …}`, and null removes one. Those that the
  # chart sets keep their place: LEVEL, JOBS_NAMESPACE, TENANT, QUERY, DREDGER_IMAGE.
  env: {}
  # -- CPU and memory requests and limits of the pump container.
  resources: {}
  # -- Restarts the container when it fails. A new handler replaces the old.
  livenessProbe:
    tcpSocket:
      port: https
  # -- Keeps traffic away while it fails. A new handler replaces the old.
  readinessProbe: {}
  # -- Holds the other probes back until it passes. A new handler replaces the old.
  startupProbe: {}
  # -- More volume mounts.
  extraVolumeMounts: []
  # -- Security context of the pump container.
  securityContext: {}
  # -- More labels for the Deployment.
  labels: {}
  # -- Annotations of the Deployment.
  annotations: {}
  # -- More labels for the pods. Those that they have already keep their values, so selectors stay
  # true.
  podLabels: {}
  # -- Annotations of the pods.
  podAnnotations: {}
  # -- Labels that a node needs to run the pods.
  nodeSelector: {}
  # -- Node taints that the pods tolerate.
  tolerations: []
  # -- Nodes and pods to run near, or away from.
  affinity: {}
  # -- How to spread the pods over zones or nodes.
  topologySpreadConstraints: []
  # -- (string) PriorityClass of the pods.
  priorityClassName: null
  # -- (string) ClusterFirst, ClusterFirstWithHostNet, Default or None.
  dnsPolicy: null
  # -- Name servers, search domains and resolver options.
  dnsConfig: {}
  # -- More volumes for the pods.
  extraVolumes: []
  # -- More containers for the pods.
  extraContainers: []
  # Limits how many of the pods a drain may evict.
  podDisruptionBudget:
    # -- Create a PodDisruptionBudget.
    enabled: false
    # -- (int) How many pods, or what share of them, have to stay up.
    minAvailable: null
    # -- How many pods, or what share of them, may be down at once. Ignored if `minAvailable` is
    # set.
    maxUnavailable: 1

# -- What the sign at the gate says.
sign: Welcome

# The identities that the pods run as.
serviceAccounts:
  # The ServiceAccount cn-keeper.
  keeper:
    # -- Create the account. Turn off to use one that exists.
    create: true
    # -- Its name. Pods and role bindings follow it. Empty makes one from the release's name.
    name: ""
    # -- Its annotations, such as the cloud identity that it may assume.
    annotations: {}

# Images that the application starts by itself.
images:
  # An image that the Deployment cn-keeper is told to use.
  dredger:
    # -- Registry of the image.
    registry: registry.example.com
    # -- Repository of the image. One that starts with a host replaces the registry too.
    repository: canal/dredger
    # -- Tag of the image.
    tag: "2.0"
    # -- Digest of the image, as `sha256:…`. It takes precedence over the tag.
    digest: ""

# How the application is reached.
services:
  # The Service cn-hooks.
  hooks:
    # -- ClusterIP, NodePort or LoadBalancer. Fields that the type cannot have are dropped.
    type: ClusterIP
    # -- (string) SingleStack, PreferDualStack or RequireDualStack.
    ipFamilyPolicy: null
    # -- IPv4, IPv6, or both in order of preference.
    ipFamilies: []
    # -- Its annotations, such as those that configure a cloud's load balancer.
    annotations: {}

# How the API server calls the application.
admissionWebhooks:
  # All validating webhooks.
  validating:
    # -- (string) Fail refuses a request when the webhook cannot be reached; Ignore lets it through.
    failurePolicy: null
    # -- (int) How long the API server waits for the webhook, from 1 to 30.
    timeoutSeconds: null
    # -- The namespaces whose objects the webhook sees.
    namespaceSelector: {}

# The TLS certificates.
certificates:
  # -- Who provides them. `certManager` needs cert-manager. With `generated`, Helm makes them and
  # keeps them across upgrades. With `existingSecret`, you make the Secrets below.
  mode: certManager
  # -- For the mode `certManager`: your own issuer, as `{kind: ClusterIssuer, name: …}`, in place
  # of the chart's.
  issuerRef: {}
  # -- For the mode `generated`: how long a new certificate is valid.
  validityDays: 3650
  # The Certificate cn-serving.
  serving:
    # -- The Secret that holds it, as tls.crt and tls.key. Pods follow this name. Empty makes one
    # from the release's name.
    secretName: ""
    # -- For the mode `existingSecret`: the CA that signed it, in PEM. Empty reads it from the
    # Secret's ca.crt.
    caBundle: ""

# Settings for OpenShift.
openshift:
  # -- Leave out runAsUser, runAsGroup and fsGroup, which OpenShift's restricted policy assigns
  # itself.
  enabled: false

# -- More objects to install with the release, as they are: template text in them is not evaluated.
extraObjects: []
