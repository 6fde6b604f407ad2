# Settings for the whole release, shared with a parent chart and its other charts.
global:
  # -- Labels for every object and pod. A label that an object sets itself keeps its value.
  commonLabels: {}
  # -- Annotations for every object.
  commonAnnotations: {}
  # -- A registry, such as a mirror, to pull the images of these values from in place of their own.
  imageRegistry: ""
  # -- Names of Secrets that the workloads' pods may pull images with, besides their own.
  imagePullSecrets: []

# The custom resource definitions.
crds:
  # -- Install the CRDs, and upgrade them with the release.
  enabled: true
  # -- Leave the CRDs in place on uninstall. Deleting a CRD deletes every object of its kind.
  keep: true

# The permissions of the application.
rbac:
  # -- Create the roles and their bindings. Turn off to grant the permissions yourself.
  create: true

# The Deployment parcel-controller-manager.
controllerManager:
  # -- Install this Deployment.
  enabled: true
  # -- Number of pods. Null leaves that to an autoscaler.
  replicas: 1
  # -- How pods are replaced. The type Recreate drops `rollingUpdate`; to switch a release to it,
  # Helm 4 may need `--server-side=false`.
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
  # The image of the manager container.
  image:
    # -- Registry of the image.
    registry: registry.example.com
    # -- Repository of the image. One that starts with a host replaces the registry too.
    repository: parcel/operator
    # -- Tag of the image.
    tag: v0.1.0
    # -- Digest of the image, as `sha256:…`. It takes precedence over the tag.
    digest: ""
    # -- Always, IfNotPresent or Never. Empty leaves that to Kubernetes.
    pullPolicy: ""
  # -- Arguments of the container. To add to them, use `extraArgs`. The chart fills in `{{ .Release.Namespace }}`,
  # and no other template text.
  args:
    - --leader-elect
    - --leader-election-namespace={{ .Release.Namespace }}
    - --metrics-bind-address=127.0.0.1:8080
  # -- More arguments, after the others.
  extraArgs: []
  # -- Variables by name: each is text or `{valueFrom: …}`, and null removes one. Those that the
  # chart sets keep their place: POD_NAME, LOG_LEVEL, RELATED_IMAGE_SORTER.
  env: {}
  # -- CPU and memory requests and limits of the manager container.
  resources:
    limits:
      memory: 128Mi
    requests:
      cpu: 10m
      memory: 64Mi
  # -- Restarts the container when it fails. A new handler replaces the old.
  livenessProbe:
    httpGet:
      path: /healthz
      port: 8081
    periodSeconds: 20
  # -- Keeps traffic away while it fails. A new handler replaces the old.
  readinessProbe:
    httpGet:
      path: /readyz
      port: 8081
  # -- Holds the other probes back until it passes. A new handler replaces the old.
  startupProbe: {}
  # -- More volume mounts.
  extraVolumeMounts: []
  # -- Security context of the manager container.
  securityContext:
    allowPrivilegeEscalation: false
    capabilities:
      drop:
        - ALL
    readOnlyRootFilesystem: true
  # -- Security context of the pods.
  podSecurityContext:
    fsGroup: 65532
    runAsNonRoot: true
    runAsUser: 65532
    seccompProfile:
      type: RuntimeDefault
  # -- More labels for the Deployment.
  labels: {}
  # -- Annotations of the Deployment.
  annotations: {}
  # -- More labels for the pods. Those that they have already keep their values, so selectors stay
  # true.
  podLabels: {}
  # -- Annotations of the pods.
  podAnnotations:
    kubectl.kubernetes.io/default-container: manager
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
  # -- (bool) Use the node's network. Usually goes with the dnsPolicy ClusterFirstWithHostNet.
  hostNetwork: null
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
  # Its other containers, init containers too.
  containers:
    # The metrics-proxy container.
    metricsProxy:
      # The image of the metrics-proxy container.
      image:
        # -- Registry of the image.
        registry: registry.example.com
        # -- Repository of the image. One that starts with a host replaces the registry too.
        repository: parcel/metrics-proxy
        # -- Tag of the image.
        tag: v1.3.0
        # -- Digest of the image, as `sha256:…`. It takes precedence over the tag.
        digest: ""
        # -- Always, IfNotPresent or Never. Empty leaves that to Kubernetes.
        pullPolicy: ""
      # -- Arguments of the container. To add to them, use `extraArgs`.
      args:
        - --listen=:8443
        - --upstream=http://127.0.0.1:8080
      # -- More arguments, after the others.
      extraArgs: []
      # -- Variables by name: each is text or `{valueFrom: …}`, and null removes one.
      env: {}
      # -- CPU and memory requests and limits of the metrics-proxy container.
      resources: {}
      # -- Restarts the container when it fails. A new handler replaces the old.
      livenessProbe: {}
      # -- Keeps traffic away while it fails. A new handler replaces the old.
      readinessProbe: {}
      # -- Holds the other probes back until it passes. A new handler replaces the old.
      startupProbe: {}
      # -- More volume mounts.
      extraVolumeMounts: []
      # -- Security context of the metrics-proxy container.
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
            - ALL
        runAsUser: 65534

# The identities that the pods run as.
serviceAccounts:
  # The ServiceAccount parcel-controller-manager.
  controllerManager:
    # -- Create the account. Turn off to use one that exists.
    create: true
    # -- Its name. Pods and role bindings follow it.
    name: parcel-controller-manager
    # -- Its annotations, such as the cloud identity that it may assume.
    annotations: {}

# Images that the application starts by itself.
images:
  # An image that the Deployment parcel-controller-manager is told to use.
  sorter:
    # -- Registry of the image.
    registry: registry.example.com
    # -- Repository of the image. One that starts with a host replaces the registry too.
    repository: parcel/sorter
    # -- Tag of the image.
    tag: v2.4.0
    # -- Digest of the image, as `sha256:…`. It takes precedence over the tag.
    digest: ""

# How the application is reached.
services:
  # The Service parcel-metrics.
  metrics:
    # -- ClusterIP, NodePort or LoadBalancer. Fields that the type cannot have are dropped.
    type: ClusterIP
    # -- (string) SingleStack, PreferDualStack or RequireDualStack.
    ipFamilyPolicy: null
    # -- IPv4, IPv6, or both in order of preference.
    ipFamilies: []
    # -- Its annotations, such as those that configure a cloud's load balancer.
    annotations: {}
  # The Service parcel-webhook-service.
  webhookService:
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
  # All mutating webhooks.
  mutating:
    # -- Fail refuses a request when the webhook cannot be reached; Ignore lets it through.
    failurePolicy: Fail
    # -- (int) How long the API server waits for the webhook, from 1 to 30.
    timeoutSeconds: null
    # -- The namespaces whose objects the webhook sees.
    namespaceSelector: {}
  # All validating webhooks.
  validating:
    # -- Fail refuses a request when the webhook cannot be reached; Ignore lets it through.
    failurePolicy: Fail
    # -- How long the API server waits for the webhook, from 1 to 30.
    timeoutSeconds: 5
    # -- The namespaces whose objects the webhook sees. The chart fills in `{{ .Release.Namespace }}`,
    # and no other template text.
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - "{{ .Release.Namespace }}"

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
  # The Certificate parcel-serving-cert.
  servingCert:
    # -- The Secret that holds it, as tls.crt and tls.key. Pods follow this name.
    secretName: parcel-webhook-tls
    # -- For the mode `existingSecret`: the CA that signed it, in PEM. Empty reads it from the
    # Secret's ca.crt.
    caBundle: ""

# Objects for the Prometheus Operator.
monitoring:
  # Scraping through Services.
  serviceMonitor:
    # -- Have the Prometheus Operator scrape the metrics.
    enabled: false
    # -- More labels for them, such as the one that your Prometheus selects by. Only with
    # `monitoring.serviceMonitor.enabled`.
    labels: {}

# Limits on the pods' traffic.
networkPolicies:
  # -- Create the NetworkPolicies.
  enabled: true

# Settings for OpenShift.
openshift:
  # -- Leave out runAsUser, runAsGroup and fsGroup, which OpenShift's restricted policy assigns
  # itself.
  enabled: false

# -- More objects to install with the release, as they are: template text in them is not evaluated.
extraObjects: []
