# The Deployment parcel-controller-manager.
controllerManager:
  # -- Install this Deployment.
  enabled: true
  # -- Number of pods. Null leaves that to an autoscaler.
  replicas: 1
  # -- How pods are replaced. The type Recreate drops `rollingUpdate`.
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
  # -- (int) How many old revisions to keep for a rollback.
  revisionHistoryLimit: null
  # The image of the container.
  image:
    # -- Registry of the image.
    registry: registry.example.com
    # -- Repository of the image. One that starts with a host replaces the registry too.
    repository: parcel/operator
    # -- Tag of the image. Empty means the chart's own.
    tag: ""
    #   The chart has: v0.1.0
    # -- Digest of the image, as `sha256:…`. It takes precedence over the tag.
    digest: ""
    # -- Always, IfNotPresent or Never. Empty leaves that to Kubernetes.
    pullPolicy: ""
  # -- (list) Arguments in place of the chart's own. To add to those, use `extraArgs`. The chart
  # fills in `{{ .Release.Namespace }}`, and no other template text.
  args: null
  #   The chart has:
  #     - --leader-elect
  #     - --leader-election-namespace={{ .Release.Namespace }}
  #     - --metrics-bind-address=127.0.0.1:8080
  # -- Flags by name, without dashes. Each changes one in place or is appended; null removes it, and
  # a list repeats it.
  flags: {}
  #   log-level: debug
  #   unwanted-flag: null
  # -- More arguments, after the others.
  extraArgs: []
  #   - --verbose
  # The ports. Probes, Services and network policies follow them.
  ports:
    # -- Also sets the port in `--metrics-bind-address`, `--upstream`.
    metrics: 8080
    # -- No flag or variable that the chart can see tells the program this port, so tell it too if
    # you move it.
    webhook: 9443
    # -- No flag or variable that the chart can see tells the program this port, so tell it too if
    # you move it.
    health: 8081
  # -- Variables by name, or as a pod lists them. Each changes one in place or is added; null
  # removes it.
  env: {}
  #   The chart sets:
  #   POD_NAME: {valueFrom: {fieldRef: {fieldPath: metadata.name}}}
  #   LOG_LEVEL: info
  #   RELATED_IMAGE_SORTER: registry.example.com/parcel/sorter:v2.4.0
  #   For example, you could set:
  #   TZ: UTC
  #   TOKEN: {valueFrom: {secretKeyRef: {name: my-secret, key: token}}}
  # -- More Secrets and ConfigMaps whose entries become variables.
  envFrom: []
  #   - secretRef: {name: my-secret}
  # -- CPU and memory requests and limits of the container.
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
  #   httpGet: {path: /healthz, port: 8080}
  #   failureThreshold: 30
  # -- More volume mounts.
  extraVolumeMounts: []
  #   - {name: my-ca, mountPath: /etc/my-ca, readOnly: true}
  # -- Security context of the container.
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
  # -- How long a pod may take to stop.
  terminationGracePeriodSeconds: 10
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
    # -- (string) AlwaysAllow lets a drain evict pods that are not ready, whatever the budget.
    unhealthyPodEvictionPolicy: null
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
  # Its other containers, init containers too.
  containers:
    # The metrics-proxy container.
    metricsProxy:
      image:
        registry: registry.example.com
        repository: parcel/metrics-proxy
        tag: ""
        #   The chart has: v1.3.0
        digest: ""
        pullPolicy: ""
      # -- (list) Arguments in place of the chart's own. To add to those, use `extraArgs`.
      args: null
      #   The chart has:
      #     - --listen=:8443
      #     - --upstream=http://127.0.0.1:8080
      flags: {}
      extraArgs: []
      ports:
        # -- Also sets the port in `--listen`.
        metrics: 8443
      env: {}
      envFrom: []
      resources: {}
      #   requests: {cpu: 100m, memory: 128Mi}
      #   limits: {memory: 256Mi}
      livenessProbe: {}
      readinessProbe: {}
      startupProbe: {}
      extraVolumeMounts: []
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
            - ALL
        runAsUser: 65534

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
  # -- The DNS domain of the cluster, for addresses and certificates.
  clusterDomain: cluster.local
  # -- Variables for every container that does not set them itself, such as those for a proxy.
  env: {}
  #   HTTPS_PROXY: http://proxy.example.com:3128
  # -- Names of Secrets that every pod may pull images with, besides its own.
  imagePullSecrets: []
  #   - my-registry-login
  # -- Annotations for every pod. A workload's own win.
  podAnnotations: {}
  # -- Node labels for every pod. A workload's own win.
  nodeSelector: {}
  # -- Tolerations for every pod, besides its own.
  tolerations: []
  # -- (string) PriorityClass of every pod that has none.
  priorityClassName: null

# The custom resource definitions.
crds:
  # -- Install the CRDs, and upgrade them with the release.
  enabled: true
  # -- More annotations for the CRDs.
  annotations: {}
  #   argocd.argoproj.io/sync-options: ServerSideApply=true
  # -- More labels for the CRDs.
  labels: {}
  # -- Leave the CRDs, and the chart's own objects of their kinds, in place on uninstall. Deleting a
  # CRD deletes every object of its kind.
  keep: true
  # -- Under Helm 4, apply the CRDs as hooks, so that no rollback or older chart takes a field away.
  # Turn off for `--no-hooks` or `--server-side=false`.
  forwardOnly: true

# The permissions of the application.
rbac:
  # -- Create the roles and their bindings. Turn off to grant the permissions yourself.
  create: true
  # -- Grant the accounts their rights through Roles in some namespaces. Only rights over
  # cluster-wide kinds stay in ClusterRoles. The program has to be told to watch no others.
  namespaced: false
  # -- Those namespaces, which have to exist. Empty means the release's alone; otherwise list it too
  # if the program keeps anything there.
  namespaces: []
  #   - team-a
  #   - team-b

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
    # -- More labels for it.
    labels: {}
    # -- More rights for it, wherever its other rights hold.
    extraRules: []
    #   - {apiGroups: [""], resources: [secrets], verbs: [get, list]}

# Images that the application starts by itself.
images:
  # An image that the Deployment parcel-controller-manager is told to use.
  sorter:
    registry: registry.example.com
    repository: parcel/sorter
    tag: ""
    #   The chart has: v2.4.0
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
    # -- (string) Local keeps the clients' addresses. Not for the type ClusterIP.
    externalTrafficPolicy: null
    # -- (string) Which implementation makes the load balancer.
    loadBalancerClass: null
    # -- (string) The address that the load balancer asks for.
    loadBalancerIP: null
    # -- The networks that the load balancer admits.
    loadBalancerSourceRanges: []
    labels: {}
    # -- Its annotations, such as those that configure a cloud's load balancer.
    annotations: {}
  # The Service parcel-webhook-service.
  webhookService:
    type: ClusterIP
    ipFamilyPolicy: null
    ipFamilies: []
    externalTrafficPolicy: null
    loadBalancerClass: null
    loadBalancerIP: null
    loadBalancerSourceRanges: []
    labels: {}
    annotations: {}

# How the API server calls the application.
admissionWebhooks:
  # -- Register the admission webhooks. Their Services and certificates stay, since the program or a
  # conversion may need them.
  enabled: true
  # All mutating webhooks.
  mutating:
    # -- Fail refuses a request when the webhook cannot be reached; Ignore lets it through.
    failurePolicy: Fail
    # -- (int) How long the API server waits for the webhook, from 1 to 30.
    timeoutSeconds: null
    # -- The namespaces whose objects the webhook sees.
    namespaceSelector: {}
    #   matchExpressions:
    #     - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}
    # Each by its name. What is set here wins over the values above. With --set, write each dot of a
    # name as `\.`.
    webhooks:
      default.depots.parcel.example.com:
        # -- Register this webhook.
        enabled: true
        failurePolicy: null
        timeoutSeconds: null
        namespaceSelector: null
        # -- (object) The labels of the objects that the webhook sees.
        objectSelector: null
        #   matchLabels: {checked: "true"}
  # All validating webhooks.
  validating:
    failurePolicy: Fail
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
    webhooks:
      validate.depots.parcel.example.com:
        enabled: true
        failurePolicy: null
        timeoutSeconds: null
        namespaceSelector: null
        objectSelector: null

# The TLS certificates.
certificates:
  # -- Who provides them. `certManager` needs cert-manager. With `generated`, Helm makes them, and
  # renews them in an upgrade. With `existingSecret`, you make the Secrets below.
  mode: certManager
  # -- For the mode `certManager`: your own issuer, as `{kind: ClusterIssuer, name: …}`, in place
  # of the chart's.
  issuerRef: {}
  #   kind: ClusterIssuer
  #   name: my-issuer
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

# -- More objects to install with the release. They get its namespace, and the common labels and
# annotations.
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

# -- Not a setting. It lets an upgrade with `--reuse-values` follow an image to a new repository.
imageDefaults:
  /controllerManager/image: registry.example.com/parcel/operator
  /controllerManager/containers/metricsProxy/image: registry.example.com/parcel/metrics-proxy
  /images/sorter: registry.example.com/parcel/sorter
