//! `certificates`: where the manifests use cert-manager, the installer may use Helm or their own
//! Secrets instead.

use super::{Context, accounts, generated_certificates, is_name};
use crate::chart::ValueSpec;
use crate::chart::plan::{Content, Formula, Input, Operation, Plan};
use crate::chart::template::Quoting;
use crate::helm::Key;
use crate::kube::{self, CERT_MANAGER_GROUP, Object, ObjectIdx, Shape, shapes};
use crate::project::references::Target;
use crate::support::diagnostic::Result;
use crate::yaml::Data;

const GROUP: &str = "certificates";
const OWN_KEYS: [&str; 3] = ["mode", "issuerRef", "validityDays"];
const MODES: Shape = Shape::OneOf(&["certManager", "generated", "existingSecret"]);
const INJECT_FROM_CERTIFICATE: &str = "cert-manager.io/inject-ca-from";
const INJECT_FROM_SECRET: &str = "cert-manager.io/inject-ca-from-secret";

pub struct Certificate<'a> {
    pub index: ObjectIdx,
    object: &'a Object,
    pub key: Key,
    pub secret: Target,
}

impl Certificate<'_> {
    /// One of its files in base64, whatever its source. The mode certManager has no use for this.
    pub fn file(&self, file: &str, plan: &mut Plan) -> Formula {
        let arguments = [
            ("root", Formula::Root),
            ("name", Formula::str(self.key.last())),
            ("file", Formula::str(file)),
        ];
        let validity = plan.notes.generates_certificates.then(|| validity(plan));
        Formula::helper("certificate", arguments).reading([mode(plan)]).reading(validity)
    }
}

fn mode(plan: &mut Plan) -> Formula {
    declare_mode(true, plan)
}

fn declare_mode(can_generate: bool, plan: &mut Plan) -> Formula {
    let (modes, generated) = match can_generate {
        true => (MODES, "With `generated`, Helm makes them, and renews them in an upgrade. "),
        false => (Shape::OneOf(&["certManager", "existingSecret"]), ""),
    };
    let description = format!(
        "Who provides them. `certManager` needs cert-manager. {generated}With `existingSecret`, you make the Secrets below."
    );
    let spec = ValueSpec::new(Key::top(GROUP).child("mode"), modes, description);
    plan.declare_part(spec.with_default("certManager").never_null()).into()
}

pub fn mode_is(wanted: &str, plan: &mut Plan) -> Formula {
    mode(plan).is(wanted)
}

fn validity(plan: &mut Plan) -> Formula {
    let description = "For the mode `generated`: how long a new certificate is valid.";
    let spec =
        ValueSpec::new(Key::top(GROUP).child("validityDays"), Shape::Int(1, 36500), description);
    Input::Value(plan.declare_part(spec.with_default(Data::Int(3650)).never_null())).into()
}

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    let certificates: Vec<Certificate> =
        (context.keyed(kube::CERTIFICATE, GROUP, &OWN_KEYS, plan)?.into_iter())
            .filter_map(|(index, object, key)| {
                Some(Certificate { index, object, key, secret: Target::secret_of(object)? })
            })
            .filter(|certificate| is_name(&certificate.secret.name))
            .filter(|certificate| is_internal(context, certificate))
            .collect();
    if certificates.is_empty() || plan.is_dropped(&Key::top(GROUP)) {
        return Ok(());
    }
    plan.notes.has_certificates = true;
    // The first declaration settles the choices.
    let can_generate =
        certificates.iter().all(|certificate| generated_certificates::can_make(certificate.object));
    declare_mode(can_generate, plan);
    plan.notes.generates_certificates = can_generate;
    let uses_cert_manager = mode_is("certManager", plan);
    offer_issuer(context, &certificates, plan);
    validity(plan);
    for certificate in &certificates {
        let Certificate { index, object, key, .. } = certificate;
        plan.notes.certificates.insert(key.clone());
        plan.heading(key, format!("The Certificate {}.", object.id.name));
        let description =
            "The Secret that holds it, as tls.crt and tls.key. Pods follow this name.";
        accounts::offer_name(
            index.field("spec.secretName"),
            key.child("secretName"),
            description,
            plan,
        );
        inject_ca(context, certificate, plan);
        generated_certificates::replace_placeholder(context, certificate, plan);
        if can_generate {
            generated_certificates::add_secret(context, certificate, plan);
        }
        plan.only_when(*index, uses_cert_manager.clone());
    }
    generated_certificates::add_requirements(&certificates, plan);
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
) -> impl Iterator<Item = (ObjectIdx, &'a Object, &'static str)> {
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

/// The installer's issuer takes the place of the roots of trust. A CA that the manifests derive
/// from such a root goes on signing the certificates below it.
fn offer_issuer(context: &Context, certificates: &[Certificate], plan: &mut Plan) {
    let description = "For the mode `certManager`: your own issuer, as `{kind: ClusterIssuer, name: …}`, in place of the chart's.";
    let own_issuer = plan.declare(ValueSpec::new(
        Key::top(GROUP).child("issuerRef"),
        shapes::ISSUER_REF,
        description,
    ));
    let is_switched =
        |user: &ObjectIdx| certificates.iter().any(|certificate| certificate.index == *user);
    let mut derived = Vec::new();
    for (index, issuer) in context.objects(|object| {
        object.id.group == CERT_MANAGER_GROUP && object.id.kind.ends_with("Issuer")
    }) {
        let references = context.references_to(issuer);
        let users: Vec<ObjectIdx> =
            references.iter().map(|reference| reference.field.object).collect();
        if users
            .iter()
            .any(|user| !is_switched(user) && context.manifests[*user].is(kube::CERTIFICATE))
        {
            continue;
        }
        let uses_cert_manager = mode_is("certManager", plan);
        plan.only_when(index, uses_cert_manager);
        let ca_secret = issuer.root["spec"]["ca"]["secretName"].text();
        if certificates.iter().any(|certificate| certificate.secret.name == ca_secret) {
            derived.extend(users);
        } else if !users.is_empty() && users.iter().all(is_switched) {
            plan.only_when(index, own_issuer.clone().negated());
        }
    }
    for certificate in
        certificates.iter().filter(|certificate| !derived.contains(&certificate.index))
    {
        let choice =
            Operation::Instead(own_issuer.clone(), Content::Collection(own_issuer.clone()));
        plan.edit(certificate.index.field("spec.issuerRef"), choice);
    }
}

/// Does the work of cert-manager's CA injector in the other modes.
fn inject_ca(context: &Context, certificate: &Certificate, plan: &mut Plan) {
    let description = "For the mode `existingSecret`: the CA that signed it, in PEM. Empty reads it from the Secret's ca.crt.";
    let spec = ValueSpec::new(
        certificate.key.child("caBundle"),
        Shape::Matching("^$|-----BEGIN CERTIFICATE-----"),
        description,
    );
    let given = plan.declare_part(ValueSpec {
        sample: Some("-----BEGIN CERTIFICATE-----"),
        ..spec.with_default("")
    });
    let ca = certificate.file("ca.crt", plan).reading([given.into()]);
    let uses_cert_manager = mode_is("certManager", plan);
    for (index, object, annotation) in injections(context, certificate)
        .filter(|(index, ..)| context.placement(*index).is_templated())
    {
        plan.only_when(
            index.field("metadata.annotations").key(annotation),
            uses_cert_manager.clone(),
        );
        for config in kube::client_configs(&object.id, &object.root) {
            let content = Content::Scalar(ca.clone(), Quoting::Plain);
            plan.edit(
                index.at(config.key("caBundle")),
                Operation::Instead(uses_cert_manager.clone().negated(), content),
            );
        }
    }
}
