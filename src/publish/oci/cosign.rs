//! Signs a manifest's digest with the user's cosign, and tells whether one is signed.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::login::Login;
use super::manifest::Manifest;
use super::repository::Repository;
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
        run(
            "cosign sign",
            self.command("sign").arg("--help").args(&self.flags),
            "mend `cosign` in release.toml, where each flag and each value is an item of its own",
        )?;
        let Some(key) = self.key() else { return Ok(()) };
        run(
            "cosign public-key",
            self.command("public-key").arg(format!("--key={key}")),
            "check the `--key` of `cosign` in release.toml, and put its password into COSIGN_PASSWORD",
        )
    }

    fn key(&self) -> Option<&str> {
        self.flags.iter().enumerate().rev().find_map(|(at, flag)| match flag.as_str() {
            "--key" => self.flags.get(at + 1).map(String::as_str),
            flag => flag.strip_prefix("--key="),
        })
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
            "it is pushed, but not signed; mend this and run the release again, which adds the signature. cosign cannot ask questions here, so it may need `--yes`",
        )
    }
}

fn run(shown: &str, command: &mut Command, help: &str) -> Result<()> {
    let output = Call::new(shown, command).time_limit(TIME_LIMIT).output();
    output.map_err(|error| error.help(help))?.map(drop).ok_or_else(|| {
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
