# The Deployment depot-controller-manager.
manager:
  # -- Install this Deployment.
  enabled: true
  # -- Number of pods. Null leaves that to an autoscaler.
  replicas: 1
  # -- How pods are replaced. The type Recreate drops `rollingUpdate`; to switch a release to it,
  # Helm 4 may need `--server-side=false`.
  strategy: {}
  # -- (int) How many old revisions to keep for a rollback.
  revisionHistoryLimit: null
  # The image of the container.
  image:
    # -- Registry of the image.
    registry: ""
    # -- Repository of the image. One that starts with a host replaces the registry too.
    repository: example.com/depot
    # -- Tag of the image. Empty means the one that the chart came with.
    tag: v0.5.0
    # -- Digest of the image, as `sha256:…`. It takes precedence over the tag.
    digest: ""
    # -- Always, IfNotPresent or Never. Empty leaves that to Kubernetes.
    pullPolicy: ""
  # -- Flags by name, without dashes. Each changes one in place or is appended; null removes it, and
  # a list repeats it.
  flags: {}
  #   log-level: debug
  #   unwanted-flag: null
  # -- Added to the flags that the chart sets.
  args:
    - --leader-elect
  # The ports. Probes, Services and network policies follow them.
  ports:
    # -- Also sets the port in `--health-probe-bind-address`.
    health: 8081
  # -- Variables by name, or as a pod lists them. Each changes one in place or is added; null
  # removes it.
  env: {}
  #   TZ: UTC
  #   TOKEN: {valueFrom: {secretKeyRef: {name: my-secret, key: token}}}
  # -- More Secrets and ConfigMaps whose entries become variables.
  envFrom: []
  #   - secretRef: {name: my-secret}
  # -- CPU and memory requests and limits of the container.
  resources: {}
  #   requests: {cpu: 100m, memory: 128Mi}
  #   limits: {memory: 256Mi}
  # -- Restarts the container when it fails. A new handler replaces the old.
  livenessProbe: {}
  # -- Keeps traffic away while it fails. A new handler replaces the old.
  readinessProbe: {}
  # -- Holds the other probes back until it passes. A new handler replaces the old.
  startupProbe: {}
  #   httpGet: {path: /healthz, port: 8080}
  #   failureThreshold: 30
  # -- More volume mounts.
  extraVolumeMounts: []
  #   - {name: my-ca, mountPath: /etc/my-ca, readOnly: true}
  # -- Security context of the container.
  securityContext: {}
  # -- Security context of the pods.
  podSecurityContext: {}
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
  #   kubernetes.io/os: linux
  # -- Node taints that the pods tolerate.
  tolerations: []
  #   - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
  # -- Nodes and pods to run near, or away from.
  affinity: {}
  #   nodeAffinity:
  #     requiredDuringSchedulingIgnoredDuringExecution:
  #       nodeSelectorTerms:
  #         - matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]
  # -- How to spread the pods over zones or nodes.
  topologySpreadConstraints: []
  #   - maxSkew: 1
  #     topologyKey: topology.kubernetes.io/zone
  #     whenUnsatisfiable: ScheduleAnyway
  #     labelSelector: {matchLabels: {app: mine}}
  # -- (string) PriorityClass of the pods.
  priorityClassName: null
  # -- (bool) Use the node's network. Unless a dnsPolicy is set, it becomes ClusterFirstWithHostNet.
  hostNetwork: null
  # -- (string) ClusterFirst, ClusterFirstWithHostNet, Default or None.
  dnsPolicy: null
  # -- Name servers, search domains and resolver options.
  dnsConfig: {}
  #   options: [{name: ndots, value: "2"}]
  # -- Entries for the pods' /etc/hosts.
  hostAliases: []
  #   - {ip: 192.0.2.10, hostnames: [db.example.com]}
  # -- (string) RuntimeClass of the pods.
  runtimeClassName: null
  # -- (bool) Give the pods their account's token.
  automountServiceAccountToken: null
  # -- (int) How long a pod may take to stop.
  terminationGracePeriodSeconds: null
  # -- More volumes for the pods.
  extraVolumes: []
  #   - {name: my-ca, configMap: {name: my-ca}}
  # -- More containers for the pods.
  extraContainers: []
  #   - {name: helper, image: registry.example.com/helper:1.0}
  # -- More init containers for the pods, after their own.
  extraInitContainers: []
  # Limits how many of the pods a drain may evict.
  podDisruptionBudget:
    # -- Create a PodDisruptionBudget.
    enabled: false
    # -- (int) How many pods, or what share of them, have to stay up.
    minAvailable: null
    # -- How many pods, or what share of them, may be down at once. Ignored if `minAvailable` is
    # set.
    maxUnavailable: 1
  # Scales the pods by their use of CPU. Each container needs a request for it.
  autoscaling:
    # -- Create a HorizontalPodAutoscaler, and leave the number of pods to it.
    enabled: false
    # -- The fewest pods.
    minReplicas: 1
    # -- The most pods.
    maxReplicas: 3
    # -- The share of their request that the pods should use.
    targetCPUUtilizationPercentage: 80
  networkPolicy:
    # -- Create a NetworkPolicy that admits traffic to the pods' ports, from anywhere, and to no
    # others.
    enabled: false

# -- Replaces the chart's name within the names of objects.
nameOverride: ""

# -- Replaces the release's and the chart's name at the start of names.
fullnameOverride: ""

# -- The namespace to install into, if that is not the release's. It has to exist.
namespaceOverride: ""

# Settings for the whole release, shared with a parent chart and its other charts.
global:
  # -- Labels for every object and pod. A label that an object sets itself keeps its value.
  commonLabels: {}
  # -- Annotations for every object.
  commonAnnotations: {}
  # -- A registry, such as a mirror, to pull every image from in place of its own.
  imageRegistry: ""
  # -- A mirror for each registry, which wins over the one for all. Docker Hub is `docker.io`, and
  # its official images get their `library/`.
  imageMirrors: {}
  #   docker.io: cache.example.com/hub
  # -- Variables for every container that does not set them itself, such as those for a proxy.
  env: {}
  #   HTTPS_PROXY: http://proxy.example.com:3128
  # -- Names of Secrets that every pod may pull images with, besides its own.
  imagePullSecrets: []
  #   - my-registry-login
  # -- Node labels for every pod. A workload's own win.
  nodeSelector: {}
  # -- Tolerations for every pod, besides its own.
  tolerations: []
  # -- (string) PriorityClass of every pod that has none.
  priorityClassName: null

crd:
  # -- Install the CRDs, and upgrade them with the release.
  enabled: true
  # -- Leave the CRDs when the release is uninstalled.
  keep: true
  # -- More annotations for the CRDs.
  annotations: {}
  #   argocd.argoproj.io/sync-options: ServerSideApply=true
  # -- More labels for the CRDs.
  labels: {}

prometheus:
  # -- Add kustochart/options/prometheus.enabled.
  enabled: false

metrics:
  # -- Include Service/depot-controller-manager-metrics-service.
  enabled: true
  # -- Sets `spec.ports.[name=https].port` of Service/depot-controller-manager-metrics-service,
  # `spec.ports.[name=https].targetPort` of Service/depot-controller-manager-metrics-service, `8443`
  # in Deployment/depot-controller-manager.
  port: 8443

# The identities that the pods run as.
serviceAccounts:
  # The ServiceAccount depot-controller-manager.
  controllerManager:
    # -- Create the account. Turn off to use one that exists.
    create: true
    # -- Its name. Pods and role bindings follow it. Empty makes one from the release's name.
    name: ""
    # -- Its annotations, such as the cloud identity that it may assume.
    annotations: {}
    # -- More labels for it.
    labels: {}
    # -- More rights for it, in its namespace.
    extraRules: []
    #   - {apiGroups: [""], resources: [secrets], verbs: [get, list]}

# How the application is reached.
services:
  # The Service depot-controller-manager-metrics-service.
  controllerManagerMetricsService:
    # -- ClusterIP, NodePort or LoadBalancer. Fields that the type cannot have are dropped.
    type: ClusterIP
    # -- (string) SingleStack, PreferDualStack or RequireDualStack.
    ipFamilyPolicy: null
    # -- IPv4, IPv6, or both in order of preference.
    ipFamilies: []
    # -- Its annotations, such as those that configure a cloud's load balancer.
    annotations: {}

# Objects for the Prometheus Operator.
monitoring:
  # Scraping through Services.
  serviceMonitor:
    # -- Create the ServiceMonitors, which need the Prometheus Operator. Only with
    # `prometheus.enabled`.
    enabled: true
    # -- More labels for them, such as the one that your Prometheus selects by. Only with
    # `prometheus.enabled`.
    labels: {}

# -- More objects to install with the release, as they are: template text in them is not evaluated.
extraObjects: []
#   - {apiVersion: v1, kind: ConfigMap, metadata: {name: mine}, data: {key: value}}

# -- For whatever has no value: by `KIND/NAME` or `KIND/*`, a patch that is merged into the object.
# Maps merge, lists merge by Kubernetes' keys, and `{$patch: delete}` removes. NAME is the name in
# the object's template.
patches: {}
#   Deployment/*:
#     spec:
#       minReadySeconds: 10
#       template:
#         spec:
#           volumes: [{name: unwanted, $patch: delete}]
