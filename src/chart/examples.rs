//! The examples in values.yaml, for the values whose shape is not plain.

use super::value_spec::ValueSpec;

/// Each is for the standard values whose keys end in its name. The first that fits is taken.
#[rustfmt::skip]
const EXAMPLES: &[(&str, &str)] = &[
    ("affinity", "nodeAffinity:\n  requiredDuringSchedulingIgnoredDuringExecution:\n    nodeSelectorTerms:\n      - matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]"),
    ("crds.annotations", "argocd.argoproj.io/sync-options: ServerSideApply=true"),
    ("data", "LOG_LEVEL: debug\nconfig.yaml: {cache: {size: 100}}"),
    ("dnsConfig", "options: [{name: ndots, value: \"2\"}]"),
    ("global.env", "HTTPS_PROXY: http://proxy.example.com:3128"),
    ("env", "TZ: UTC\nTOKEN: {valueFrom: {secretKeyRef: {name: my-secret, key: token}}}"),
    ("envFrom", "- secretRef: {name: my-secret}"),
    ("extraArgs", "- --verbose"),
    ("extraContainers", "- {name: helper, image: registry.example.com/helper:1.0}"),
    ("extraObjects", "- {apiVersion: v1, kind: ConfigMap, metadata: {name: mine}, data: {key: value}}"),
    ("extraRules", "- {apiGroups: [\"\"], resources: [secrets], verbs: [get, list]}"),
    ("extraVolumeMounts", "- {name: my-ca, mountPath: /etc/my-ca, readOnly: true}"),
    ("extraVolumes", "- {name: my-ca, configMap: {name: my-ca}}"),
    ("flags", "log-level: debug\nunwanted-flag: null"),
    ("hostAliases", "- {ip: 192.0.2.10, hostnames: [db.example.com]}"),
    ("imageMirrors", "docker.io: cache.example.com/hub"),
    ("imagePullSecrets", "- my-registry-login"),
    ("issuerRef", "kind: ClusterIssuer\nname: my-issuer"),
    ("namespaceSelector", "matchExpressions:\n  - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}"),
    ("namespaces", "- team-a\n- team-b"),
    ("nodeSelector", "kubernetes.io/os: linux"),
    ("objectSelector", "matchLabels: {checked: \"true\"}"),
    ("patches", "Deployment/*:\n  spec:\n    minReadySeconds: 10\n    template:\n      spec:\n        volumes: [{name: unwanted, $patch: delete}]"),
    ("resources", "requests: {cpu: 100m, memory: 128Mi}\nlimits: {memory: 256Mi}"),
    ("startupProbe", "httpGet: {path: /healthz, port: 8080}\nfailureThreshold: 30"),
    ("tolerations", "- {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}"),
    ("topologySpreadConstraints", "- maxSkew: 1\n  topologyKey: topology.kubernetes.io/zone\n  whenUnsatisfiable: ScheduleAnyway\n  labelSelector: {matchLabels: {app: mine}}"),
];

/// A default that is not empty is an example in itself.
pub fn of(spec: &ValueSpec) -> Option<&'static str> {
    if !spec.is_standard() || !spec.shape.is_collection() || spec.default.has_children() {
        return None;
    }
    let parts = spec.standard_key().parts();
    let fits = |name: &str| name.rsplit('.').eq(parts.iter().rev().take(name.split('.').count()));
    EXAMPLES.iter().find(|(name, _)| fits(name)).map(|(_, example)| *example)
}
