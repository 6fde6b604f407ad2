//! Builds a kustomization with the user's own kustomize.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use crate::support::diagnostic::{Error, Result};
use crate::support::source::Source;
use crate::system::program::Call;

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const BUILDERS: [(&str, &str); 2] = [("kustomize", "build"), ("kubectl", "kustomize")];

pub fn is_kustomization(folder: &Path) -> bool {
    FILE_NAMES.iter().any(|name| folder.join(name).is_file())
}

pub fn build(folder: &Path) -> Result<Arc<Source>> {
    // The leading `./` keeps a folder from being taken for a flag or a git URL.
    let argument = Path::new(".").join(folder);
    for (builder, verb) in BUILDERS {
        let shown = format!("{builder} {verb} {}", argument.display());
        if let Some(output) =
            Call::new(shown, Command::new(builder).arg(verb).arg(&argument)).output()?
        {
            return Source::decode(format!("<kustomize build {}>", folder.display()), output);
        }
    }
    Err(Error::outside(format!(
        "{} is a kustomization, but neither kustomize nor kubectl is on PATH",
        folder.display()
    ))
    .help("install one of them, or pass manifests that are already built"))
}
