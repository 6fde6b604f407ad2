//! A signing key in a sandbox's own home.

use super::{Run, Sandbox};

/// Stops the agent that gpg has started for this home, when it is dropped.
pub struct Gpg<'a>(&'a Sandbox);

impl<'a> Gpg<'a> {
    pub const KEY: &'static str = "releases@example.com";
    pub const KEYRING: &'static str = ".home/keyring.gpg";

    /// For a home in which something else runs gpg.
    pub fn in_home_of(sandbox: &'a Sandbox) -> Self {
        Self(sandbox)
    }

    pub fn with_key(sandbox: &'a Sandbox, passphrase: &str) -> Self {
        let gpg = Self(sandbox);
        sandbox.write(".home/.gnupg/gpg-agent.conf", "default-cache-ttl 0\ns2k-count 65536\n");
        let mut generate = sandbox.command("gpg", "--batch --pinentry-mode=loopback --passphrase");
        Run::of(generate.args([passphrase, "--quick-generate-key", Self::KEY, "rsa2048", "sign"]))
            .ok();
        sandbox.tool("gpg", &format!("--output {} --export", Self::KEYRING));
        gpg
    }
}

impl Drop for Gpg<'_> {
    fn drop(&mut self) {
        Run::of(&mut self.0.command("gpgconf", "--kill gpg-agent"));
    }
}
