//! Signs a manifest's digest with the user's cosign, and tells whether one is signed.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::login::Login;
use super::manifest::Manifest;
use super::repository::Repository;
use crate::helm;
use crate::support::diagnostic::{Error, Result};
use crate::system::environment::variable;
use crate::system::program::Call;

/// cosign gives up after three minutes by itself, unless its flags allow more.
const TIME_LIMIT: Duration = Duration::from_secs(600);

pub struct Cosign {
    flags: Vec<String>,
    plain_http: bool,
    /// The folder of release.toml, which a path in the flags starts from.
    folder: PathBuf,
}

impl Cosign {
    pub fn new(flags: &[String], plain_http: bool, root: &Path) -> Self {
        Self { flags: flags.to_vec(), plain_http, folder: Path::new(".").join(root) }
    }

    fn command(&self, verb: &str) -> Command {
        let mut command = Command::new("cosign");
        command.current_dir(&self.folder).arg(verb);
        command
    }

    /// Tries the flags and the key. A trial signature would go into the public transparency log.
    pub fn require_ready(&self) -> Result<()> {
        if variable("COSIGN_REPOSITORY").is_some() {
            return Err(Error::input("COSIGN_REPOSITORY would put the signature where no later run can find it")
                .help("unset it for this command, or remove `cosign` from release.toml and sign the digest yourself"));
        }
        let usage = run(
            "cosign sign",
            self.command("sign").arg("--help").args(&self.flags),
            "fix `cosign` in release.toml, where each flag and each value is an item of its own",
        )?;
        self.require_fit_for_signing_config(&String::from_utf8_lossy(&usage))?;
        let Some(key) = self.value_of("--key") else { return Ok(()) };
        run(
            "cosign public-key",
            self.command("public-key").arg(format!("--key={key}")),
            "check the `--key` of `cosign` in release.toml, and put its password into COSIGN_PASSWORD",
        ).map(drop)
    }

    /// cosign 3 takes its services from a signing config, unless it is told not to. It objects to the flags
    /// that contradict one only once it signs, which is after the push.
    fn require_fit_for_signing_config(&self, usage: &str) -> Result<()> {
        let is_default =
            usage.lines().any(|line| line.trim_start().starts_with("--use-signing-config=true"));
        let is_used = self.value_of("--signing-config").is_some()
            || self.switch("--use-signing-config").unwrap_or(is_default);
        let names_service = |flag: &&str| {
            self.value_of(flag).is_some_and(|url| !url.is_empty() && !url.contains(".sigstore.dev"))
        };
        let contradiction =
            ["--fulcio-url", "--oidc-issuer", "--rekor-url", "--timestamp-server-url"]
                .into_iter()
                .find(names_service)
                .or((self.switch("--tlog-upload") == Some(false)).then_some("--tlog-upload=false"));
        match contradiction.filter(|_| is_used) {
            Some(flag) => Err(Error::input(format!("this cosign refuses {flag} while it uses a signing config"))
                .help("add \"--use-signing-config=false\" to `cosign` in release.toml, and no --signing-config; or remove that flag")),
            None => Ok(()),
        }
    }

    fn value_of(&self, flag: &str) -> Option<&str> {
        helm::flag_value(&self.flags, &[flag])
    }

    fn switch(&self, flag: &str) -> Option<bool> {
        helm::switch(&self.flags, flag)
    }

    pub fn sign(&self, location: &str, digest: &str, login: Option<&Login>) -> Result<()> {
        let mut command = self.command("sign");
        if self.plain_http {
            command.arg("--allow-http-registry");
        }
        command.args(&self.flags).arg(reference(location, digest, self.plain_http));
        // cosign looks only for Docker's logins, but Helm's file has the same name and form.
        let file = login.map(|login| &login.file).and_then(|file| std::path::absolute(file).ok());
        if let Some(file) = file.filter(|file| file.file_name() == Some(OsStr::new("config.json")))
        {
            command.env("DOCKER_CONFIG", file.with_file_name(""));
        }
        run(
            "cosign sign",
            &mut command,
            "it is pushed, but not signed; fix this and run the release again, which adds the signature. cosign cannot ask questions here, so it may need `--yes`",
        ).map(drop)
    }
}

fn run(shown: &str, command: &mut Command, help: &str) -> Result<Vec<u8>> {
    let output = Call::new(shown, command).time_limit(TIME_LIMIT).output();
    output.map_err(|error| error.help(help))?.ok_or_else(|| {
        Error::outside("signing needs cosign, which is not on PATH")
            .help("install it, or remove `cosign` from release.toml")
    })
}

/// cosign would take a host without a dot or a port for a user of Docker Hub.
fn reference(location: &str, digest: &str, plain_http: bool) -> String {
    let address = location.trim_start_matches("oci://");
    let (host, path) = address.split_once('/').unwrap_or((address, ""));
    let port = match (host.contains(['.', ':']), plain_http) {
        (true, _) => "",
        (false, true) => ":80",
        (false, false) => ":443",
    };
    format!("{host}{port}/{path}@{digest}")
}

/// Whether the repository has a signature of this digest, by anyone. cosign 2 puts it under a tag,
/// and cosign 3 among the digest's referrers.
pub fn is_signed(repository: &Repository, digest: &str) -> Result<bool> {
    if repository.manifest(&format!("{}.sig", digest.replace(':', "-")))?.is_some() {
        return Ok(true);
    }
    // The index that cosign writes does not say what each referrer is.
    for referrer in repository.referrers(digest)? {
        if repository.manifest(&referrer)?.is_some_and(|manifest| is_signature(&manifest)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// An attestation is a bundle too, with another predicate.
fn is_signature(Manifest { fields, .. }: &Manifest) -> bool {
    fields["annotations"]["dev.sigstore.bundle.predicateType"]
        == "https://sigstore.dev/cosign/sign/v1"
        || fields["config"]["mediaType"] == "application/vnd.dev.cosign.artifact.sig.v1+json"
}

#[cfg(test)]
mod tests {
    use super::reference;

    #[test]
    fn a_bare_host_is_not_left_to_mean_docker_hub() {
        assert_eq!(reference("oci://registry/a/b", "sha256:1", false), "registry:443/a/b@sha256:1");
        assert_eq!(reference("oci://registry/b", "sha256:1", true), "registry:80/b@sha256:1");
        assert_eq!(reference("oci://a.test/b", "sha256:1", true), "a.test/b@sha256:1");
    }
}
