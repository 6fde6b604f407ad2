//! `certificates`: where the manifests use cert-manager, the installer may use Helm or their own
//! Secrets instead.

use super::Context;
use super::setting::Setting;
use crate::chart::template::{Entry, Expr, Piece, Tree};
use crate::chart::{Definition, Draft, Placement};
use crate::helm::Key;
use crate::kube::{self, CERT_MANAGER_GROUP, Id, Object, Shape, shapes};
use crate::project::references::Target;
use crate::support::diagnostic::Result;
use crate::yaml::Path;

const GROUP: &str = "certificates";
const OWN_KEYS: [&str; 3] = ["mode", "issuerRef", "validityDays"];
const MODES: Shape = Shape::OneOf(&["certManager", "generated", "existingSecret"]);
const INJECT_FROM_CERTIFICATE: &str = "cert-manager.io/inject-ca-from";
const INJECT_FROM_SECRET: &str = "cert-manager.io/inject-ca-from-secret";

struct Certificate<'a> {
    index: usize,
    object: &'a Object,
    key: Key,
    secret: Target,
}

impl Certificate<'_> {
    fn name(&self) -> &str {
        self.key.last()
    }

    /// One of its parts in base64, whatever its source. Not for the mode certManager.
    fn part(&self, file: &str) -> Expr {
        Expr::helper(
            "certificate",
            [("root", Expr::Root), ("name", Expr::str(self.name())), ("file", Expr::str(file))],
        )
    }
}

fn mode_is(mode: &str) -> Expr {
    Expr::Value(Key::of("certificates.mode")).equals(mode)
}

pub fn apply<'a>(context: &Context<'a>, draft: &mut Draft<'a>) -> Result<()> {
    let (certificates, public): (Vec<Certificate>, Vec<Certificate>) =
        (context.keyed(kube::CERTIFICATE, GROUP, &OWN_KEYS, draft)?.into_iter())
            .filter_map(|(index, object, key)| {
                Some(Certificate { index, object, key, secret: Target::secret_of(object)? })
            })
            .filter(|certificate| Shape::Name.admits(&certificate.secret.name.as_str().into()))
            .partition(|certificate| {
                is_internal(context, certificate) && !draft.drops.covers(&Key::top(GROUP))
            });
    for Certificate { secret, .. } in &public {
        if let Some(name) = draft.release_names.get(secret).cloned() {
            rename_secret(context, secret, &name, draft);
        }
    }
    if certificates.is_empty() {
        return Ok(());
    }
    draft.notes.has_certificates = true;
    let description = "Who provides them. `certManager` needs cert-manager. With `generated`, Helm makes them and keeps them \
                       across upgrades. With `existingSecret`, you make the Secrets below.";
    Setting::new(Key::top(GROUP).child("mode"), MODES, description)
        .require(draft, "certManager")?;
    offer_issuer(context, &certificates, draft)?;
    Setting::new(
        Key::top(GROUP).child("validityDays"),
        Shape::Int(1, 36500),
        "For the mode `generated`: how long a new certificate is valid.",
    )
    .require(draft, crate::yaml::Data::Int(3650))?;

    let mut wanted = Vec::new();
    for certificate in &certificates {
        let Certificate { object, key, secret, .. } = certificate;
        draft.values.describe(key, format!("The Certificate {}.", object.id.name));
        let description =
            "The Secret that holds it, as tls.crt and tls.key. Pods follow this name.";
        let name = Setting::new(key.child("secretName"), Shape::Name, description)
            .declare_name(draft, secret)?;
        name.iter().for_each(|name| rename_secret(context, secret, name, draft));
        if inject_ca(context, certificate, draft) {
            let description = "For the mode `existingSecret`: the CA that signed it, in PEM. \
                               Empty reads it from the Secret's ca.crt.";
            Setting::new(
                key.child("caBundle"),
                Shape::Matching("^$|-----BEGIN CERTIFICATE-----"),
                description,
            )
            .declare_part(draft, "")?;
        }
        wanted.push(requirements(certificate, draft));
        add_secret(certificate, draft);
        draft.templates[certificate.index].conditions.push(mode_is("certManager"));
    }
    let about =
        "What each certificate has to be valid for, by its key under `certificates`.".into();
    draft.definitions.push(Definition {
        name: "wantedCertificates".into(),
        about,
        tree: Tree::Map(wanted),
    });
    Ok(())
}

/// Whether only the cluster has to trust it. One for the public keeps its issuer in every mode.
fn is_internal(context: &Context, certificate: &Certificate) -> bool {
    let spec = &certificate.object.root["spec"];
    let is_its_issuer = |issuer: &Object| {
        issuer.id.kind.ends_with("Issuer") && issuer.id.name == spec["issuerRef"]["name"].text()
    };
    context.objects(is_its_issuer).any(|(_, issuer)| issuer.root["spec"]["acme"].is_null())
        || spec["dnsNames"].items().iter().any(|name| name.text().contains(".svc"))
        || injections(context, certificate).next().is_some()
}

/// The objects that ask for a certificate's CA, each with the annotation that asks.
fn injections<'a>(
    context: &Context<'a>,
    certificate: &Certificate,
) -> impl Iterator<Item = (usize, &'a Object, &'static str)> {
    let namespace = certificate
        .object
        .id
        .namespace
        .as_ref()
        .or(context.manifests.namespace.as_ref())
        .map_or("", String::as_str);
    let sources = [
        (INJECT_FROM_CERTIFICATE, &certificate.object.id.name),
        (INJECT_FROM_SECRET, &certificate.secret.name),
    ];
    sources
        .map(|(annotation, name)| (annotation, format!("{namespace}/{name}")))
        .into_iter()
        .flat_map(move |(annotation, source)| {
            context
                .objects(move |object| object.annotations()[annotation].text() == source)
                .map(move |(index, object)| (index, object, annotation))
        })
}

fn rename_secret(context: &Context, secret: &Target, name: &Piece, draft: &mut Draft) {
    context.rename_references(secret, name, draft);
    for (index, _) in context
        .manifests
        .named(&secret.kind, &secret.name)
        .filter(|(_, object)| Target::of(object) == *secret)
    {
        draft.compute(index, &Path::of("metadata.name"), 0..secret.name.len(), name.clone());
    }
}

/// The installer's issuer takes the place of the roots of trust. A CA that the manifests derive
/// from such a root goes on signing the certificates below it.
fn offer_issuer(context: &Context, certificates: &[Certificate], draft: &mut Draft) -> Result<()> {
    let description = "For the mode `certManager`: your own issuer, as `{kind: ClusterIssuer, name: …}`, in place of the chart's.";
    let own_issuer =
        Setting::new(Key::top(GROUP).child("issuerRef"), shapes::ISSUER_REF, description)
            .declare(draft)?;
    let mut derived = Vec::new();
    for (index, issuer) in context.objects(|object| {
        object.id.group == CERT_MANAGER_GROUP && object.id.kind.ends_with("Issuer")
    }) {
        let users: Vec<usize> = context
            .references
            .to(&Target::of(issuer))
            .iter()
            .map(|reference| reference.from)
            .collect();
        let ca_secret = issuer.root["spec"]["ca"]["secretName"].text();
        let is_switched =
            |user: &usize| certificates.iter().any(|certificate| certificate.index == *user);
        if users.iter().any(|user| {
            !is_switched(user) && context.manifests.objects[*user].is(kube::CERTIFICATE)
        }) {
            continue;
        }
        let conditions = &mut draft.templates[index].conditions;
        conditions.push(mode_is("certManager"));
        if certificates.iter().any(|certificate| certificate.secret.name == ca_secret) {
            derived.extend(users);
        } else if !users.is_empty() && users.iter().all(is_switched) {
            conditions.push(own_issuer.clone().negated());
        }
    }
    for certificate in
        certificates.iter().filter(|certificate| !derived.contains(&certificate.index))
    {
        let tree = &mut draft.templates[certificate.index].tree;
        tree.replace_when(
            &Path::of("spec.issuerRef"),
            own_issuer.clone(),
            Tree::block(own_issuer.clone().yaml()),
        );
    }
    Ok(())
}

/// Does the work of cert-manager's CA injector in the other modes. False if it has none to do.
fn inject_ca(context: &Context, certificate: &Certificate, draft: &mut Draft) -> bool {
    let mut is_needed = false;
    for (index, object, annotation) in injections(context, certificate) {
        let template = &mut draft.templates[index];
        if template.placement == Placement::InstalledOnce {
            continue;
        }
        template
            .tree
            .require(&Path::of("metadata.annotations").key(annotation), &mode_is("certManager"));
        for config in kube::client_configs(&object.id, &object.root) {
            template.tree.replace_when(
                &config.key("caBundle"),
                mode_is("certManager").negated(),
                Tree::inline(certificate.part("ca.crt")),
            );
            is_needed = true;
        }
    }
    is_needed
}

/// Its entry in the table from which the `certificate` helper works.
fn requirements<'a>(certificate: &Certificate, draft: &mut Draft<'a>) -> Entry<'a> {
    const FIELDS: [&str; 6] = [
        "metadata.namespace",
        "spec.secretName",
        "spec.commonName",
        "spec.dnsNames",
        "spec.ipAddresses",
        "spec.isCA",
    ];
    let template = &mut draft.templates[certificate.index];
    let fields = FIELDS
        .into_iter()
        .filter_map(|path| Some((path.rsplit('.').next()?, template.tree.copy(&Path::of(path))?)));
    let tree = Tree::map(fields);
    Entry { conditions: template.conditions.clone(), ..Entry::new(Some(certificate.name()), tree) }
}

fn add_secret(certificate: &Certificate, draft: &mut Draft) {
    let source = &mut draft.templates[certificate.index];
    let copied = [
        ("name", "spec.secretName"),
        ("namespace", "metadata.namespace"),
        ("labels", "spec.secretTemplate.labels"),
        ("annotations", "spec.secretTemplate.annotations"),
    ];
    let copied = copied
        .into_iter()
        .filter_map(|(key, path)| Some((key, source.tree.copy(&Path::of(path))?)));
    let mut tree = Tree::map([
        ("apiVersion", Tree::literal("v1")),
        ("kind", Tree::literal(kube::SECRET.name)),
        ("metadata", Tree::map(copied)),
        ("type", Tree::literal("kubernetes.io/tls")),
        (
            "data",
            Tree::map(
                ["ca.crt", "tls.crt", "tls.key"]
                    .map(|file| (file, Tree::inline(certificate.part(file)))),
            ),
        ),
    ]);
    if let Some(entry) = tree.ensure(&Path::of("metadata.annotations").key("checksum/certificates"))
    {
        entry.tree = Tree::inline(certificate.part("checksum").pipe("quote"));
    }
    let conditions = source.conditions.iter().cloned().chain([mode_is("generated")]).collect();
    let Target { kind, name, namespace } = certificate.secret.clone();
    let id = Id { kind, name, namespace, group: String::new() };
    // A Secret that the manifests ship empty, for cert-manager to fill, gives way to the generated one.
    if let Some(placeholder) = draft.templates.iter_mut().find(|template| template.id == id) {
        placeholder.conditions.push(mode_is("certManager"));
    }
    let id = Id { name: format!("{}-generated", id.name), ..id };
    draft.add(id, tree, conditions);
}
