//! Signs an archive with the user's gpg, in the form that `helm verify` checks.

use std::process::Command;
use std::time::Duration;

use super::Package;
use crate::support::diagnostic::{Error, Result};
use crate::system::program::Call;
use crate::system::{environment, output};
use crate::yaml::{Node, Writer};

/// Time to type a passphrase, or to touch a hardware key.
const TIME_LIMIT: Duration = Duration::from_secs(300);
const PASSPHRASE: &str = "HELM_KEY_PASSPHRASE";

pub fn sign(package: &Package, key: &str) -> Result<Vec<u8>> {
    let digest = Node::from(format!("sha256:{}", package.sha256).as_str());
    let sums = Node::map([("files", Node::map([(package.file_name(), digest)]))]);
    let message = format!(
        "{}\n...\n{}",
        Writer::document(&package.metadata.to_document()),
        Writer::document(&sums)
    );
    let scratch = output::scratch()?;
    let path = scratch.path().join("message");
    std::fs::write(&path, message).map_err(|cause| Error::unwritable(&path, &cause))?;

    let mut command = Command::new("gpg");
    command.args(["--batch", "--digest-algo=SHA512", "--output=-", "--local-user", key]);
    let passphrase = std::env::var(PASSPHRASE).unwrap_or_default();
    if environment::variable(PASSPHRASE).is_some() {
        command.args(["--pinentry-mode=loopback", "--passphrase-fd=0"]);
    }
    let call = Call::new("gpg --clearsign", command.arg("--clearsign").arg(&path));
    (call.input(passphrase).time_limit(TIME_LIMIT).output())
        .map_err(|error| {
            error.help(format!(
                "import the secret key `{key}` into gpg, and put any passphrase into {PASSPHRASE}"
            ))
        })?
        .ok_or_else(|| {
            Error::outside("signing needs gpg, which is not on PATH").help("install GnuPG")
        })
}
