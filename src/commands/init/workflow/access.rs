//! The permissions, logins and secrets that a project's destinations need, and no more.

use serde::Serialize;

use crate::config::Publish;

/// The registry that takes the job's own token.
const GITHUB_REGISTRY: &str = "ghcr.io";

#[derive(Serialize)]
pub struct Access {
    /// Whether the repository's releases or branches are read and written.
    uses_contents: bool,
    uses_packages: bool,
    uses_gpg: bool,
    uses_cosign: bool,
    signs_keyless: bool,
    logins: Vec<Login>,
    /// The secrets that `release` gets as variables. One that is not set is empty, and counts as none.
    release_secrets: Vec<String>,
    /// The variables that cosign reads its keys from.
    #[serde(skip)]
    cosign_keys: Vec<String>,
}

#[derive(Serialize)]
struct Login {
    host: String,
    plain_http: bool,
    /// The start of the names of its two secrets, unless it takes the job's token.
    secrets: Option<&'static str>,
}

impl Access {
    pub fn of(publish: &Publish) -> Self {
        // A project without destinations is told to add `github` and `pages`.
        let uses_contents = publish.github.is_some()
            || publish.pages.is_some()
            || publish.commit
            || !publish.has_destinations();
        let cosign_flags = [
            publish.oci.as_ref().and_then(|oci| oci.cosign.as_deref()),
            publish.bundle.as_ref().and_then(|bundle| bundle.cosign.as_deref()),
        ];
        let keys: Vec<Option<&str>> = cosign_flags.into_iter().flatten().map(cosign_key).collect();
        let mut cosign_keys: Vec<String> =
            keys.iter().flatten().filter_map(|key| key_variable(key)).collect();
        cosign_keys.dedup();

        let secrets_by_use = [
            (uses_contents, "GITHUB_TOKEN"),
            (uses_contents, "CH_TOKEN"),
            (publish.sign.is_some(), "HELM_KEY_PASSPHRASE"),
            (keys.iter().any(Option::is_some), "COSIGN_PASSWORD"),
        ];
        let used = secrets_by_use.iter().filter(|(is_used, _)| *is_used);
        let logins = logins(publish);
        Self {
            uses_contents,
            uses_packages: logins.iter().any(|login| login.secrets.is_none()),
            uses_gpg: publish.sign.is_some(),
            uses_cosign: !keys.is_empty(),
            signs_keyless: keys.contains(&None),
            logins,
            release_secrets: used
                .map(|(_, name)| name.to_string())
                .chain(cosign_keys.clone())
                .collect(),
            cosign_keys,
        }
    }

    /// Those that the maintainer has to set. A key may do without its password.
    pub fn required_secrets(&self) -> Vec<String> {
        let mut secrets = Vec::new();
        for start in self.logins.iter().filter_map(|login| login.secrets) {
            secrets.extend([format!("{start}_USERNAME"), format!("{start}_PASSWORD")]);
        }
        if self.uses_gpg {
            secrets.push("GPG_PRIVATE_KEY".into());
        }
        secrets.extend(self.cosign_keys.iter().cloned());
        secrets
    }
}

fn logins(publish: &Publish) -> Vec<Login> {
    let of_charts = publish.oci.as_ref().map(|oci| (&oci.url, oci.plain_http, "REGISTRY"));
    let of_bundle = (publish.bundle.as_ref())
        .map(|bundle| (&bundle.image, bundle.plain_http, "BUNDLE_REGISTRY"));
    let login = |(address, plain_http, secrets): (&String, bool, &'static str)| {
        let host = address.trim_start_matches("oci://").split('/').next().unwrap_or_default();
        let secrets = (host != GITHUB_REGISTRY).then_some(secrets);
        Login { host: host.to_owned(), plain_http, secrets }
    };
    let mut logins: Vec<Login> = of_charts.into_iter().chain(of_bundle).map(login).collect();
    logins.dedup_by(|second, first| second.host == first.host);
    logins
}

/// The value of `--key`.
fn cosign_key(flags: &[String]) -> Option<&str> {
    let joined = flags.iter().find_map(|flag| flag.strip_prefix("--key="));
    joined.or_else(|| Some(flags.iter().skip_while(|flag| *flag != "--key").nth(1)?))
}

/// The `NAME` of `env://NAME`, if a secret can have that name.
fn key_variable(key: &str) -> Option<String> {
    let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    key.strip_prefix("env://").filter(|name| !name.is_empty()).filter(is_name).map(str::to_owned)
}
