//! The `[publish]` table: where releases go.

use std::path::{Component, Path};

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::document::{At, Document};
use crate::helm::Address;
use crate::support::ascii::is_word;
use crate::support::diagnostic::{Error, Result};
use crate::system::paths;

/// The table as it is written.
#[derive(Debug, Default, JsonSchema, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "Publish")]
pub struct Table {
    /// The gpg key to sign the archives with: its fingerprint, or its owner's address.
    sign: Option<String>,
    /// Commits the regenerated charts back to the branch.
    commit: bool,
    /// Asks each image's registry whether it has the image, before releasing.
    check_images: bool,
    /// The branch for `commit`. Default: the current one.
    branch: Option<String>,
    /// The git remote, by its name or URL. Default: GIT_REPOSITORY_URL, or else "origin".
    remote: Option<String>,
    /// A folder of archives with an index.yaml, for any static host.
    directory: Option<At<Directory>>,
    /// A git branch with an index.yaml and the charts' docs.
    pages: Option<At<Pages>>,
    /// GitHub Releases.
    github: Option<At<Github>>,
    /// An OCI registry.
    oci: Option<At<Oci>>,
    /// The image and the catalog of the OLM bundle.
    bundle: Option<At<Bundle>>,
}

#[derive(Debug, Clone, Default)]
pub struct Publish {
    pub sign: Option<String>,
    pub commit: bool,
    pub check_images: bool,
    pub branch: Option<String>,
    pub remote: Option<String>,
    pub directory: Option<Directory>,
    pub pages: Option<Pages>,
    pub github: Option<Github>,
    pub oci: Option<Oci>,
    pub bundle: Option<Bundle>,
    /// The destinations of release.toml that `--to` has left out.
    pub left_out: Option<Box<Publish>>,
    /// Whether the destinations that are left out are not even asked which versions they hold.
    pub ignores_left_out: bool,
}

#[derive(Debug, Clone, Default, JsonSchema, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Directory {
    /// The folder, relative to this file.
    pub path: std::path::PathBuf,
    /// Where it is served. Default: the index has relative URLs.
    pub url: Option<String>,
    /// Allows downloading earlier archives without TLS.
    #[serde(default)]
    pub plain_http: bool,
}

#[derive(Debug, Clone, Default, JsonSchema, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Pages {
    /// Default: "gh-pages".
    pub branch: Option<String>,
    /// Another git remote than that of [publish].
    pub remote: Option<String>,
    /// The folder of index.yaml within the branch. Default: its top.
    pub path: String,
    /// Where that folder is served. Default: the index has relative URLs.
    pub url: Option<String>,
    /// Keeps the archives on the branch even though GitHub Releases has them.
    pub archives: bool,
    /// Allows downloading earlier archives without TLS.
    pub plain_http: bool,
}

#[derive(Debug, Clone, Default, JsonSchema, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Github {
    /// OWNER/NAME. Default: from the CI job's variables, or from the git remote.
    pub repository: Option<String>,
    /// For GitHub Enterprise, such as "https://git.example.com/api/v3". Default: GITHUB_API_URL, or else github.com's.
    pub api_url: Option<String>,
    /// Whether a chart's highest version becomes the repository's latest release. Default: true.
    pub latest: Option<bool>,
    /// Allows an API without TLS.
    pub plain_http: bool,
}

#[derive(Debug, Clone, Default, JsonSchema, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Oci {
    /// oci://HOST/PATH, as for `helm push`. The chart's name is added to it.
    pub url: String,
    /// Reaches the registry without TLS.
    #[serde(default)]
    pub plain_http: bool,
    /// Signs each version's digest by running `cosign sign` with these flags, such as ["--yes", "--key", "cosign.key"].
    pub cosign: Option<Vec<String>>,
}

#[derive(Debug, Clone, Default, JsonSchema, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "BundleImage")]
pub struct Bundle {
    /// The repository for the bundle's images, as HOST/PATH. Each is tagged vVERSION.
    pub image: String,
    /// Reaches the registry without TLS.
    #[serde(default)]
    pub plain_http: bool,
    /// Signs each image's digest by running `cosign sign` with these flags.
    pub cosign: Option<Vec<String>>,
    /// The folder of a file-based catalog to list each image in, or one file of it, relative to this file.
    pub catalog: Option<std::path::PathBuf>,
}

/// What is wrong with a table, and what to do about it.
type Fault = (&'static str, &'static str);

trait Checked: Clone {
    fn fault(&self) -> Option<Fault>;
}

impl Checked for Directory {
    fn fault(&self) -> Option<Fault> {
        let is_empty = self.path.as_os_str().is_empty();
        is_empty
            .then_some(("`path` is empty", "name a folder, such as \"public\""))
            .or(web_fault(&self.url))
    }
}

impl Checked for Pages {
    fn fault(&self) -> Option<Fault> {
        let is_within = |part| {
            matches!(part, Component::CurDir)
                || matches!(part, Component::Normal(name) if name != ".git")
        };
        (!Path::new(&self.path).components().all(is_within))
            .then_some(("`path` is not a folder within the branch", "write it like \"charts\""))
            .or(web_fault(&self.url))
    }
}

impl Checked for Github {
    fn fault(&self) -> Option<Fault> {
        (self.repository.as_deref().is_some_and(|name| !is_repository(name)))
            .then_some((
                "`repository` is not OWNER/NAME",
                "write it like \"example/demo-operator\"",
            ))
            .or(web_fault(&self.api_url))
    }
}

impl Checked for Oci {
    fn fault(&self) -> Option<Fault> {
        let address = self.url.strip_prefix("oci://").unwrap_or_default();
        (!is_registry_address(address)).then_some((
            "the registry's URL is not oci://HOST/PATH in lower case",
            "write it like \"oci://registry.example.com/charts\", with no tag; log in with `helm registry login`",
        ))
        .or(cosign_fault(self.cosign.as_deref().unwrap_or_default()))
    }
}

impl Checked for Bundle {
    fn fault(&self) -> Option<Fault> {
        let (host, path) = self.image.split_once('/').unwrap_or_default();
        // A cluster would take any other first part for a user of Docker Hub.
        let has_host = host.contains(['.', ':']) || host == "localhost";
        let is_whole =
            has_host && !path.split('/').any(str::is_empty) && is_registry_address(&self.image);
        let is_empty = self.catalog.as_ref().is_some_and(|path| path.as_os_str().is_empty());
        (!is_whole)
            .then_some((
                "`image` is not HOST/PATH in lower case",
                "write it like \"registry.example.com/demo-operator-bundle\", with no oci:// and no tag",
            ))
            .or(is_empty.then_some(("`catalog` is empty", "name a folder, such as \"catalog\"")))
            .or(cosign_fault(self.cosign.as_deref().unwrap_or_default()))
    }
}

fn is_registry_address(address: &str) -> bool {
    let is_made_of = |text: &str, marks: &str| {
        text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || marks.contains(c))
    };
    let (host, path) = address.split_once('/').unwrap_or((address, ""));
    !host.is_empty() && is_made_of(host, "-.:[]") && is_made_of(path, "-._/")
}

/// cosign takes any word that belongs to no flag as one more image to sign.
fn cosign_fault(flags: &[String]) -> Option<Fault> {
    let mut may_be_value = false;
    for word in flags {
        let is_flag = word.starts_with('-');
        if word == "--" || !(is_flag || may_be_value) {
            return Some((
                "`cosign` has a word that is neither a flag nor a flag's value",
                "list only the flags of `cosign sign`, like [\"--yes\", \"--key\", \"cosign.key\"]",
            ));
        }
        may_be_value = is_flag && !word.contains('=');
    }
    None
}

fn web_fault(url: &Option<String>) -> Option<Fault> {
    let url = url.as_deref()?;
    let is_usable = |parsed: Url| {
        ["https", "http"].contains(&parsed.scheme())
            && parsed.username().is_empty()
            && parsed.password().is_none()
    };
    let is_stray = |c: char| c.is_whitespace() || "?#`".contains(c);
    (!url.contains("://") || url.contains(is_stray) || !Url::parse(url).is_ok_and(is_usable))
        .then_some((
            "this has a URL that cannot be used",
            "write https://HOST/PATH, with no login and no query",
        ))
}

pub fn is_repository(name: &str) -> bool {
    let is_part = |part: &str| !part.trim_matches('.').is_empty() && is_word(part, "-._");
    name.split_once('/').is_some_and(|(owner, name)| is_part(owner) && is_part(name))
}

fn checked<T: Checked>(table: &T) -> Result<T> {
    table
        .fault()
        .map_or_else(|| Ok(table.clone()), |(message, help)| Err(Error::input(message).help(help)))
}

impl Publish {
    pub(super) fn resolve(table: Table, has_bundle: bool, document: &Document) -> Result<Self> {
        fn placed<T: Checked>(table: &Option<At<T>>, document: &Document) -> Result<Option<T>> {
            let check = |table: &At<T>| {
                checked::<T>(table).map_err(|error| error.at(document.place(table)))
            };
            table.as_ref().map(check).transpose()
        }
        if let Some(table) = table.bundle.as_ref().filter(|_| !has_bundle) {
            return Err(Error::input("there is no bundle to publish")
                .at(document.place(table))
                .help("add a line `[bundle]`, which needs no keys"));
        }
        let in_root = |bundle: Bundle| Bundle {
            catalog: bundle.catalog.map(|path| document.root.join(path)),
            ..bundle
        };
        let directory = placed(&table.directory, document)?;
        Ok(Self {
            directory: directory
                .map(|table| Directory { path: document.root.join(&table.path), ..table }),
            pages: placed(&table.pages, document)?,
            github: placed(&table.github, document)?,
            oci: placed(&table.oci, document)?,
            bundle: placed(&table.bundle, document)?.map(in_root),
            sign: table.sign,
            commit: table.commit,
            check_images: table.check_images,
            branch: table.branch,
            remote: table.remote,
            left_out: None,
            ignores_left_out: false,
        })
    }

    /// Where users install from, as far as the settings say.
    pub fn address(&self) -> Option<Address> {
        let registry = self.oci.as_ref().map(|Oci { url, plain_http, .. }| Address::Registry {
            url: url.clone(),
            plain_http: *plain_http,
        });
        let of_pages = self.pages.as_ref().and_then(|pages| pages.url.clone());
        let site = of_pages.or_else(|| self.directory.as_ref()?.url.clone());
        registry.or(site.map(Address::Repository))
    }

    /// Whether there is a destination for charts. `[publish.bundle]` is none.
    pub fn has_destinations(&self) -> bool {
        self.directory.is_some()
            || self.pages.is_some()
            || self.github.is_some()
            || self.oci.is_some()
    }

    /// Keeps only the destinations that `--to` names. Those that release.toml has keep their settings.
    pub fn only(&self, names: &[String]) -> Result<Self> {
        let mut chosen = Self {
            directory: None,
            pages: None,
            github: None,
            oci: None,
            bundle: None,
            ..self.clone()
        };
        for name in names {
            let lacking = || {
                Error::input(format!("release.toml has no [publish.{name}]"))
                    .help("add it, or give --to a folder such as ./public, or an oci:// URL")
            };
            let was_taken = match name.as_str() {
                "github" => {
                    chosen.github.replace(self.github.clone().unwrap_or_default()).is_some()
                }
                "pages" => chosen.pages.replace(self.pages.clone().unwrap_or_default()).is_some(),
                "oci" => chosen.oci.replace(self.oci.clone().ok_or_else(lacking)?).is_some(),
                "bundle" => {
                    chosen.bundle.replace(self.bundle.clone().ok_or_else(lacking)?).is_some()
                }
                "directory" => {
                    chosen.directory.replace(self.directory.clone().ok_or_else(lacking)?).is_some()
                }
                url if url.contains("://") => {
                    let given = checked(&Oci { url: url.into(), ..Oci::default() })?;
                    let configured = self.oci.clone().filter(|table| table.is_at(url));
                    chosen.oci.replace(configured.unwrap_or(given)).is_some()
                }
                path if path.contains(['/', '\\']) => {
                    let given = Directory { path: path.into(), ..Directory::default() };
                    let configured =
                        self.directory.clone().filter(|table| table.is_at(&given.path));
                    chosen.directory.replace(configured.unwrap_or(given)).is_some()
                }
                _ => {
                    return Err(Error::input(format!("`{name}` is no destination"))
                        .help(format!("use github, pages, oci, directory, bundle or an oci:// URL; for a folder, write ./{name}")));
                }
            };
            if was_taken {
                return Err(Error::input("--to names two destinations of one kind")
                    .help("run the release once for each"));
            }
        }
        let mut rest = self.clone();
        rest.github.take_if(|_| chosen.github.is_some());
        rest.pages.take_if(|_| chosen.pages.is_some());
        rest.bundle.take_if(|_| chosen.bundle.is_some());
        rest.oci.take_if(|table| chosen.oci.as_ref().is_some_and(|given| table.is_at(&given.url)));
        rest.directory.take_if(|table| {
            chosen.directory.as_ref().is_some_and(|given| table.is_at(&given.path))
        });
        Ok(Self { left_out: Some(Box::new(rest)), ..chosen })
    }

    /// `[publish.github]`, which says where GitHub is even if nothing is published there.
    pub fn known_github(&self) -> Option<&Github> {
        self.github.as_ref().or_else(|| self.left_out.as_ref()?.github.as_ref())
    }
}

impl Oci {
    fn is_at(&self, url: &str) -> bool {
        self.url.trim_end_matches('/') == url.trim_end_matches('/')
    }
}

impl Directory {
    fn is_at(&self, path: &Path) -> bool {
        paths::real(&self.path) == paths::real(path)
    }
}
