//! The changes that give a release more power, or expose more of it. One that tightens is not among them.

use std::collections::BTreeSet;

use super::changes::{Change, Field, gains};
use super::{Class, Finding, Release, permissions, service_reach, traffic};
use crate::kube::rbac::{self, Permission};
use crate::kube::{self, CONTAINER_LISTS, Image, Object, POD_SECURITY};
use crate::project::images;
use crate::yaml::{Data, Node, Path};

const RIGHTS: &str = "new-rights";
const PRIVILEGE: &str = "more-privilege";
const HOST: &str = "host-access";
const HARDENING: &str = "less-hardening";
const WEBHOOK: &str = "wider-webhook";
const OUTSIDE: &str = "opened-to-the-outside";
const REGISTRY: &str = "another-registry";
/// In the order in which a review lists them.
pub const CONCERNS: [&str; 7] = [PRIVILEGE, HOST, RIGHTS, HARDENING, WEBHOOK, OUTSIDE, REGISTRY];

/// Patterns of fields, divided by spaces, and the test for a field that has changed.
type Rule = (&'static str, &'static str, fn(&Field, &Around) -> bool);

/// What a test may need beside its field.
#[derive(Clone, Copy)]
struct Around<'a> {
    releases: [&'a Release; 2],
    /// As it is in the new release.
    object: &'a Object,
    /// The pod, or else the object.
    owner: &'a Field<'a>,
    must_not_be_root: bool,
}

/// The fields of a container's `securityContext`, for which that of its pod stands in.
#[rustfmt::skip]
const CONTEXT: &[Rule] = &[
    (PRIVILEGE, "privileged allowPrivilegeEscalation", is_on),
    (PRIVILEGE, "capabilities.add", |it, _| gains(it.old, it.new) && !has_all(it.old)),
    (PRIVILEGE, "runAsUser runAsGroup", |it, _| matches!(it.new.data, Data::Int(0))),
    (PRIVILEGE, "seccompProfile.type appArmorProfile.type", |it, _| it.new.text() == "Unconfined"),
    (PRIVILEGE, "procMount", |it, _| it.new.text() == "Unmasked"),
    (PRIVILEGE, "seLinuxOptions.type", |it, _| ["spc_t", "unconfined_t"].contains(&it.new.text())),
    (HOST, "windowsOptions.hostProcess", is_on),
    (HARDENING, "allowPrivilegeEscalation", was_off),
    (HARDENING, "runAsNonRoot readOnlyRootFilesystem", |it, _| it.old.is_true()),
    (HARDENING, "capabilities.drop", |it, _| gains(it.new, it.old) && !has_all(it.new)),
    (HARDENING, "runAsUser", |it, around| {
        it.new.is_null() && !matches!(it.old.data, Data::Int(0)) && !around.must_not_be_root
    }),
    (HARDENING, "seccompProfile.type appArmorProfile.type", |it, _| it.new.is_null() && it.old.text() != "Unconfined"),
];

#[rustfmt::skip]
const CONTAINER: &[Rule] = &[
    (HOST, "ports.*.hostPort", |it, _| matches!(it.new.data, Data::Int(1..))),
    (HOST, "volumeMounts.*.mountPropagation", |it, _| it.new.text() == "Bidirectional"),
    (HOST, "volumeMounts.*", opens_a_host_volume),
];

#[rustfmt::skip]
const POD: &[Rule] = &[
    (HOST, "hostNetwork hostPID hostIPC", is_on),
    (HOST, "volumes.*.hostPath.path", is_wider_path),
    (PRIVILEGE, "shareProcessNamespace", is_on),
    (PRIVILEGE, "securityContext.sysctls", |it, _| gains(it.old, it.new)),
    (HARDENING, "hostUsers automountServiceAccountToken", was_off),
    (RIGHTS, "serviceAccountName", takes_a_stronger_account),
];

#[rustfmt::skip]
const BY_KIND: &[(&str, &[Rule])] = &[
    ("MutatingWebhookConfiguration ValidatingWebhookConfiguration", &[
        (WEBHOOK, "webhooks.*.rules", |it, _| matches_more_requests(it)),
        (WEBHOOK, "webhooks.*.namespaceSelector webhooks.*.objectSelector", |it, _| traffic::selects_more(it.old, it.new)),
        (WEBHOOK, "webhooks.*.matchConditions", |it, _| gains(it.new, it.old)),
        (WEBHOOK, "webhooks.*.matchPolicy", |it, _| it.old.text() == "Exact"),
        (WEBHOOK, "webhooks.*.clientConfig.url", |it, _| is_set(it)),
        (WEBHOOK, "webhooks.*.clientConfig.service.namespace", |it, _| is_set(it) && !it.old.is_null()),
    ]),
    ("ValidatingWebhookConfiguration", &[
        (HARDENING, "webhooks.*.failurePolicy", |it, _| it.old.text() == "Fail" && it.new.text() == "Ignore"),
    ]),
    ("Service", &[
        (OUTSIDE, "spec.type", |it, _| service_reach::rank(it.new.text()) > service_reach::rank(it.old.text())),
        (OUTSIDE, "spec.externalIPs", |it, _| gains(it.old, it.new)),
        (OUTSIDE, "spec.ports.*.port", |_, around| is_outside(around.owner.old) && is_outside(around.owner.new)),
        (OUTSIDE, "spec.loadBalancerSourceRanges", |it, around| {
            is_outside(around.owner.new) && !service_reach::lets_all_in(it.new.items(), it.old.items())
        }),
        (OUTSIDE, "metadata.annotations", |it, around| {
            is_outside(around.owner.new) && is_internal(it.old) && !is_internal(it.new)
        }),
    ]),
    ("Ingress", &[
        (OUTSIDE, "spec.defaultBackend spec.rules.*.host spec.rules.*.http.paths.*.backend", |it, _| is_set(it)),
    ]),
    ("GRPCRoute HTTPRoute TCPRoute TLSRoute", &[
        (OUTSIDE, "spec.parentRefs spec.hostnames", |it, _| gains(it.old, it.new)),
    ]),
    ("NetworkPolicy", &[
        (HARDENING, "spec.ingress spec.egress spec.policyTypes spec.podSelector", |_, around| {
            traffic::is_wider([around.owner.old, around.owner.new].map(|policy| &policy["spec"]))
        }),
        (HARDENING, "spec.ingress spec.egress", |it, around| {
            let direction = it.path.keys().next_back().unwrap_or_default();
            around.owner.old.is_null() && traffic::opens_isolated_pods(around.releases[0], around.object, direction)
        }),
    ]),
    ("PersistentVolume", &[(HOST, "spec.hostPath.path spec.local.path", is_wider_path)]),
    ("Deployment DaemonSet StatefulSet Job", &[(PRIVILEGE, "spec.template.metadata.annotations", is_unconfined)]),
    ("CronJob", &[(PRIVILEGE, "spec.jobTemplate.spec.template.metadata.annotations", is_unconfined)]),
    ("Pod", &[(PRIVILEGE, "metadata.annotations", is_unconfined)]),
    ("ServiceAccount", &[(HARDENING, "automountServiceAccountToken", was_off)]),
    ("Namespace", &[(HARDENING, "metadata.labels", |it, _| strictness(it.new[POD_SECURITY].text()) < strictness(it.old[POD_SECURITY].text()))]),
];

/// The kinds of findings that are about security in themselves, each with the start of its object.
const FINDINGS: [(&str, &str, &str); 5] = [
    (RIGHTS, "permission-gained", ""),
    (RIGHTS, "aggregation-gained", ""),
    (HARDENING, "object-removed", "NetworkPolicy/"),
    (HARDENING, "object-removed", "ValidatingAdmissionPolicy"),
    (HARDENING, "object-removed", "ValidatingWebhookConfiguration/"),
];

pub fn of_finding(kind: &str, object: &str) -> Option<&'static str> {
    FINDINGS.iter().find(|row| row.1 == kind && object.starts_with(row.2)).map(|row| row.0)
}

/// The fields of an object that matter. `old` is null if the object is new.
pub fn of_object(releases: [&Release; 2], old: &Node, new: &Object) -> Vec<Change> {
    let mut found = Vec::new();
    if new.is(kube::CRD) || new.is(kube::SECRET) {
        return found;
    }
    let root = Field::root(old, &new.root);
    let around = Around { releases, object: new, owner: &root, must_not_be_root: false };
    let is_for_it = |kinds: &str| kinds.split(' ').any(|kind| kind == new.id.kind);
    for (_, rules) in BY_KIND.iter().filter(|(kinds, _)| is_for_it(kinds)) {
        apply(rules, &root, &around, &mut found);
    }
    for pod in pod_paths(new).iter().filter_map(|path| follow(&root, path)) {
        of_pod(&pod, Around { owner: &pod, ..around }, &mut found);
    }
    found.extend(of_images(releases[0], &root, new));
    let mut seen = BTreeSet::new();
    found.retain(|change| seen.insert(change.field.clone()));
    found
}

fn each_pattern(rules: &[Rule]) -> impl Iterator<Item = Rule> {
    rules.iter().flat_map(|&(concern, all, test)| all.split(' ').map(move |it| (concern, it, test)))
}

fn alarm(concern: &'static str, field: &Field) -> Change {
    Change { security: Some(concern), ..field.change() }
}

fn apply(rules: &[Rule], base: &Field, around: &Around, found: &mut Vec<Change>) {
    for (concern, pattern, test) in each_pattern(rules) {
        let fields = base.select(pattern);
        let risky = fields.iter().filter(|field| field.old != field.new && test(field, around));
        found.extend(risky.map(|field| alarm(concern, field)));
    }
}

fn follow<'a>(root: &Field<'a>, path: &Path) -> Option<Field<'a>> {
    (1..=path.0.len()).try_fold(root.clone(), |field, depth| {
        let is_next = |child: &Field| child.path.0 == path.0[..depth] && !child.new.is_null();
        field.children().into_iter().find(is_next)
    })
}

/// Each map with containers, in kinds known or not. A custom resource may have a pod's fields without them.
fn pod_paths(object: &Object) -> BTreeSet<Path> {
    let mut paths = BTreeSet::new();
    object.root.walk(&mut |path, node| {
        let is_custom_spec = !kube::is_built_in(&object.id.group) && *path == Path::of("spec");
        if is_custom_spec || CONTAINER_LISTS.iter().any(|list| node[*list].is_list()) {
            paths.insert(path.clone());
        }
        !object.is(kube::CRD)
    });
    paths
}

/// Each container of a pod, before that pod.
fn containers(pod: &Node) -> impl Iterator<Item = [&Node; 2]> {
    CONTAINER_LISTS.iter().flat_map(|list| pod[*list].items()).map(move |it| [it, pod])
}

fn in_effect<'a>(owners: [&'a Node; 2], setting: &str) -> &'a Node {
    let [of_container, of_pod] =
        owners.map(|owner| owner["securityContext"].at(&Path::of(setting)));
    if of_container.is_null() { of_pod } else { of_container }
}

fn of_pod(pod: &Field, around: Around, found: &mut Vec<Change>) {
    apply(POD, pod, &around, found);
    // A new container is held to the hardening that all of its pod had, or else all of the release.
    let mut peers: Vec<_> = containers(pod.old).collect();
    if peers.is_empty() {
        for object in around.releases[0].objects.values() {
            peers.extend(pod_paths(object).iter().flat_map(|it| containers(object.root.at(it))));
        }
    }
    let mut all: Vec<Field> =
        CONTAINER_LISTS.iter().flat_map(|list| pod.select(&format!("{list}.*"))).collect();
    if all.is_empty() {
        apply(CONTEXT, &pod.key("securityContext"), &around, found);
    }
    all.retain(|it| it.old != it.new || pod.old["securityContext"] != pod.new["securityContext"]);
    for container in &all {
        apply(CONTAINER, container, &around, found);
        let now = |setting| in_effect([container.new, pod.new], setting);
        let around = Around { must_not_be_root: now("runAsNonRoot").is_true(), ..around };
        for (concern, setting, test) in each_pattern(CONTEXT) {
            let [of_container, of_pod] = [container, pod].map(|owner| {
                setting.split('.').fold(owner.key("securityContext"), |it, key| it.key(key))
            });
            let is_pods = of_container.old.is_null()
                && of_container.new.is_null()
                && of_pod.old != of_pod.new;
            let old = if container.old.is_null() {
                of_container.old
            } else {
                in_effect([container.old, pod.old], setting)
            };
            let field =
                Field { old, new: now(setting), ..if is_pods { of_pod } else { of_container } };
            let is_worse_than =
                |old: &Node| old != field.new && test(&Field { old, ..field.clone() }, &around);
            let lags = container.old.is_null()
                && !peers.is_empty()
                && peers.iter().all(|peer| is_worse_than(in_effect(*peer, setting)));
            if is_worse_than(old) || lags {
                found.push(alarm(concern, &field));
            }
        }
    }
}

/// An image is held to the registry of the one that it replaces, or else to those of the old release.
fn of_images(old: &Release, root: &Field, new: &Object) -> Vec<Change> {
    let registry = |image: &str| match Image::split(image).registry.as_str() {
        "" | "index.docker.io" => "docker.io".to_owned(),
        other => other.to_owned(),
    };
    let occurrences = images::occurrences(new);
    let before = old.objects.values().filter(|_| !occurrences.is_empty());
    let known: BTreeSet<String> =
        before.flat_map(images::occurrences).map(|(.., image)| registry(image)).collect();
    let of_image = |(path, _, image): &(Path, _, &str)| {
        let field = follow(root, path).filter(|field| field.old != field.new)?;
        let is_foreign = match field.old.as_str() {
            Some(replaced) if field.new.text() == *image => registry(replaced) != registry(image),
            _ => !known.is_empty() && !known.contains(&registry(image)),
        };
        is_foreign.then(|| alarm(REGISTRY, &field))
    };
    occurrences.iter().filter_map(of_image).collect()
}

fn is_on(field: &Field, _: &Around) -> bool {
    field.new.is_true()
}

fn was_off(field: &Field, _: &Around) -> bool {
    matches!(field.old.data, Data::Bool(false))
}

fn is_set(field: &Field) -> bool {
    !field.new.is_null()
}

fn has_all(capabilities: &Node) -> bool {
    capabilities.items().iter().any(|name| name.text().eq_ignore_ascii_case("all"))
}

fn is_wider_path(field: &Field, _: &Around) -> bool {
    let (path, folder) = (field.new.text(), field.old.text());
    let is_below = !folder.is_empty() && std::path::Path::new(path).starts_with(folder);
    is_set(field) && (!is_below || path.contains(".."))
}

/// Before Kubernetes had fields for them, annotations chose the profiles of AppArmor and seccomp.
fn is_unconfined(annotations: &Field, _: &Around) -> bool {
    annotations.new.entries().iter().any(|(key, value)| {
        key.contains(".security.")
            && value.text() == "unconfined"
            && annotations.old[key.as_str()] != *value
    })
}

/// A host's folder that the pod had already is mounted once more, or may now be written to.
fn opens_a_host_volume(mount: &Field, around: &Around) -> bool {
    let is_of_host = |pod: &Node| {
        let mut volumes = pod["volumes"].items().iter();
        volumes.any(|volume| volume["name"] == mount.new["name"] && volume["hostPath"].is_map())
    };
    let is_writable_now = mount.old["readOnly"].is_true() && !mount.new["readOnly"].is_true();
    [around.owner.old, around.owner.new].into_iter().all(is_of_host)
        && (mount.old["name"] != mount.new["name"] || is_writable_now)
}

/// The rights of an account that is new have findings of their own.
fn takes_a_stronger_account(account: &Field, around: &Around) -> bool {
    let mut grants = around.releases[0].rights();
    let [had, has] = [account.old, account.new].map(|name| {
        let holder = format!("ServiceAccount/{}", name.as_str().unwrap_or("default"));
        grants.remove(&holder).unwrap_or_default()
    });
    !around.owner.old.is_null() && !permissions::lacking(&has, &had).is_empty()
}

/// A webhook's rule is a product of lists with wildcards, as a role's is.
fn matches_more_requests(rules: &Field) -> bool {
    let requests = |rule: &Node| {
        let names = [("apiGroups", "apiGroups"), ("resources", "resources")];
        let renamed = [("verbs", "operations"), ("resourceNames", "apiVersions")];
        let like_a_role =
            names.into_iter().chain(renamed).map(|(to, from)| (to, rule[from].clone()));
        let mut all =
            rbac::permissions_of(&[Node::map(like_a_role)], rule["scope"].as_str().unwrap_or("*"));
        all.iter_mut().filter(|it| it.resource == "*/*").for_each(|it| it.resource = "*".into());
        all
    };
    let [old, new] = [rules.old, rules.new]
        .map(|side| side.items().iter().flat_map(requests).collect::<BTreeSet<Permission>>());
    let has_subresources = |side: &Node| side.any(&|node| node.text() == "*/*");
    new.iter().any(|request| !request.is_among(&old))
        || has_subresources(rules.new) && !has_subresources(rules.old)
}

fn is_outside(service: &Node) -> bool {
    service_reach::rank(service["spec"]["type"].text()) > 0
}

/// Whether annotations ask a cloud for a load balancer with a private address.
fn is_internal(annotations: &Node) -> bool {
    annotations.entries().iter().any(|(key, value)| {
        value.text().eq_ignore_ascii_case("internal")
            || key.contains("internal") && value.text() != "false"
    })
}

fn strictness(level: &str) -> Option<usize> {
    ["baseline", "restricted"].iter().position(|known| *known == level)
}

/// The main Namespace is in no render, so its level of Pod Security is compared apart. A chart refuses a
/// namespace with another level.
pub fn of_main_namespace(name: &str, [old, new]: [&Node; 2]) -> Option<Finding> {
    let class = if new.is_null() { Class::Fix } else { Class::Breaking };
    let mut finding =
        Finding::new((class, "pod-security-changed"), format!("Namespace/{name}"), POD_SECURITY);
    finding.set_values([old, new]);
    let is_looser = new.text() == "privileged" || strictness(new.text()) < strictness(old.text());
    finding.detail.security = is_looser.then_some(HARDENING);
    (old != new).then_some(finding)
}
