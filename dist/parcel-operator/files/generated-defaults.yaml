# The defaults that the templates fill in, by the path of each group of values:
#   ifUnset    while the value is null or empty text, as values.yaml has it;
#   ifNull     while the value is null or missing;
#   withGroup  while its whole group is;
#   ifPlain    while no option is on. templates/options.yaml has the others.
# In the values that `neverEmpty` lists, empty text counts as null. The template texts in `asWritten` are not replaced.
/: {}
/global:
  withGroup:
    imageRegistry: ""
    clusterDomain: cluster.local
/crds:
  ifNull:
    enabled: true
    keep: true
    forwardOnly: true
/rbac:
  ifNull:
    create: true
    namespaced: false
/networkPolicies:
  ifNull:
    enabled: true
/monitoring: {}
/monitoring/serviceMonitor:
  ifNull:
    enabled: false
/serviceAccounts: {}
/serviceAccounts/controllerManager:
  ifNull:
    create: true
    name: parcel-controller-manager
/certificates:
  ifNull:
    mode: certManager
    validityDays: 3650
/certificates/servingCert:
  ifNull:
    secretName: parcel-webhook-tls
  withGroup:
    caBundle: ""
/controllerManager:
  ifNull:
    enabled: true
  withGroup:
    replicas: 1
    strategy:
      type: RollingUpdate
      rollingUpdate:
        maxUnavailable: 0
    resources:
      limits:
        memory: 128Mi
      requests:
        cpu: 10m
        memory: 64Mi
    livenessProbe:
      httpGet:
        path: /healthz
        port: 8081
      periodSeconds: 20
    readinessProbe:
      httpGet:
        path: /readyz
        port: 8081
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
          - ALL
      readOnlyRootFilesystem: true
    podSecurityContext:
      fsGroup: 65532
      runAsNonRoot: true
      runAsUser: 65532
      seccompProfile:
        type: RuntimeDefault
    podAnnotations:
      kubectl.kubernetes.io/default-container: manager
    terminationGracePeriodSeconds: 10
  asWritten:
    args:
      - "{{ .Release.Namespace }}"
  ifUnset:
    args:
      - --leader-elect
      - --leader-election-namespace={{ .Release.Namespace }}
      - --metrics-bind-address=127.0.0.1:8080
  neverEmpty:
    - strategy
    - resources
/controllerManager/image:
  withGroup:
    registry: registry.example.com
    digest: ""
    pullPolicy: ""
  ifNull:
    repository: parcel/operator
  ifUnset:
    tag: v0.1.0
  neverEmpty:
    - tag
/controllerManager/ports:
  ifNull:
    metrics: 8080
    webhook: 9443
    health: 8081
/controllerManager/podDisruptionBudget:
  ifNull:
    enabled: false
  withGroup:
    maxUnavailable: 1
  neverEmpty:
    - minAvailable
    - maxUnavailable
/controllerManager/autoscaling:
  ifNull:
    enabled: false
    minReplicas: 1
    maxReplicas: 3
    targetCPUUtilizationPercentage: 80
/controllerManager/containers: {}
/controllerManager/containers/metricsProxy:
  ifUnset:
    args:
      - --listen=:8443
      - --upstream=http://127.0.0.1:8080
  withGroup:
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
          - ALL
      runAsUser: 65534
  neverEmpty:
    - resources
/controllerManager/containers/metricsProxy/image:
  withGroup:
    registry: registry.example.com
    digest: ""
    pullPolicy: ""
  ifNull:
    repository: parcel/metrics-proxy
  ifUnset:
    tag: v1.3.0
  neverEmpty:
    - tag
/controllerManager/containers/metricsProxy/ports:
  ifNull:
    metrics: 8443
/images: {}
/images/sorter:
  withGroup:
    registry: registry.example.com
    digest: ""
  ifNull:
    repository: parcel/sorter
  ifUnset:
    tag: v2.4.0
  neverEmpty:
    - tag
/openshift:
  ifNull:
    enabled: false
/services: {}
/services/metrics:
  ifNull:
    type: ClusterIP
/services/webhookService:
  ifNull:
    type: ClusterIP
/admissionWebhooks:
  ifNull:
    enabled: true
/admissionWebhooks/mutating:
  withGroup:
    failurePolicy: Fail
/admissionWebhooks/mutating/webhooks: {}
/admissionWebhooks/mutating/webhooks/default.depots.parcel.example.com:
  ifNull:
    enabled: true
/admissionWebhooks/validating:
  withGroup:
    failurePolicy: Fail
    timeoutSeconds: 5
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - "{{ .Release.Namespace }}"
  asWritten:
    namespaceSelector:
      - "{{ .Release.Namespace }}"
/admissionWebhooks/validating/webhooks: {}
/admissionWebhooks/validating/webhooks/validate.depots.parcel.example.com:
  ifNull:
    enabled: true
