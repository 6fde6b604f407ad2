//! What pushing a chart and pushing a bundle have in common: the registry's host, and cosign.

use std::path::Path;
use std::rc::Rc;

use super::cosign::{self, Cosign};
use super::host::{Host, LoginState};
use super::repository::Repository;
use crate::support::diagnostic::{Error, Result};

pub struct Connection {
    host: Rc<Host>,
    cosign: Option<Cosign>,
    pub announce: fn(&str),
}

impl Connection {
    /// Nothing is signed without `cosign_flags`. A path in those starts from `root`.
    pub fn new(
        host: Host,
        cosign_flags: Option<&[String]>,
        root: &Path,
        announce: fn(&str),
    ) -> Self {
        let cosign = cosign_flags.map(|flags| Cosign::new(flags, host.is_plain_http(), root));
        Self { host: Rc::new(host), cosign, announce }
    }

    pub fn repository(&self, name: &str) -> Repository {
        Repository::new(Rc::clone(&self.host), name.to_owned())
    }

    /// A missing login is left to `require_write_access`: a dry run for a pull request has none.
    pub fn require_ready(&self) -> Result<()> {
        if self.host.try_login()? == LoginState::Missing {
            (self.announce)(&format!(
                "No login for {} was found; a push may need one",
                self.host.name
            ));
        }
        self.cosign.as_ref().map_or(Ok(()), Cosign::require_ready)
    }

    /// What a repository lacks of the artifact `name`. `published` is its digest, if it is there.
    pub fn lacks(
        &self,
        repository: &Repository,
        name: String,
        published: Option<&str>,
    ) -> Result<Vec<String>> {
        let mut lacking = Vec::new();
        if published.is_none() {
            lacking.push(name);
        }
        let is_signed = |digest| cosign::is_signed(repository, digest);
        if self.cosign.is_some() && !published.map_or(Ok(false), is_signed)? {
            lacking.push("cosign signature".to_owned());
        }
        Ok(lacking)
    }

    /// Signs a digest, if a signature is wanted and missing. `location` is the repository's, with or without `oci://`.
    pub fn sign(&self, repository: &Repository, location: &str, digest: &str) -> Result<()> {
        let Some(cosign) = &self.cosign else { return Ok(()) };
        if cosign::is_signed(repository, digest)? {
            return Ok(());
        }
        (self.announce)(&format!("Signing {location}@{digest} with cosign"));
        cosign.sign(location, digest, self.host.login()?)?;
        if cosign::is_signed(repository, digest)? {
            return Ok(());
        }
        Err(Error::outside(format!("cosign has left no signature of {digest} in {location}")).help(
            "remove the flag of `cosign` in release.toml that sends it elsewhere, such as --upload=false or --bundle, and run this again",
        ))
    }
}
