//! `images` and `--image`.

use semver::Version;

use crate::kube::Image;
use crate::support::diagnostic::{Error, Result};
use crate::support::source::Located;

const TAG: &str = "{tag}";
const VERSION: &str = "{version}";

/// `[NAME=]REF`.
#[derive(Debug, Clone)]
pub struct ImageOverride {
    pub written: Located,
    /// The image to replace, or `None` for the main one.
    pub name: Option<String>,
    /// An empty repository keeps the old name, as kustomize's `*` does.
    pub new: Image,
}

impl ImageOverride {
    pub fn from_flags(flags: &[String]) -> Result<Vec<Self>> {
        flags.iter().cloned().map(Located::of_flag).map(Self::parse).collect()
    }

    /// Until it is [filled](Self::filled), it names the image of version 0.0.0.
    pub(super) fn parse(written: Located) -> Result<Self> {
        Self::read(&written, "v0.0.0", "0.0.0").ok_or_else(|| {
            Error::input(format!("`{}` is not an image reference", written.value))
                .at(written.place)
                .help("write [NAME=]registry/repository:TAG in lower case, or …@sha256: and 64 hex digits; TAG may hold {tag} and {version}")
        })
    }

    pub fn uses_tag(&self) -> bool {
        self.written.value.contains(TAG)
    }

    pub fn uses_version(&self) -> bool {
        self.written.value.contains(VERSION)
    }

    /// Whether each release has an image of its own.
    pub fn follows_releases(&self) -> bool {
        self.uses_tag() || self.uses_version()
    }

    /// The image of one release. A registry has no `+` in its tags, so Helm's `_` stands for that.
    pub fn filled(&self, tag: &str, version: &Version) -> Result<Self> {
        let [tag, version] = [tag, &version.to_string()].map(|text| text.replace('+', "_"));
        Self::read(&self.written, &tag, &version).ok_or_else(|| {
            let text = self.written.value.replace(TAG, &tag).replace(VERSION, &version);
            Error::input(format!("`{text}` is not an image reference"))
                .at(self.written.place.clone())
                .help("spell the image's tag with {version}, as in `v{version}`")
        })
    }

    fn read(written: &Located, tag: &str, version: &str) -> Option<Self> {
        let text = written.value.as_str();
        let (name, reference) =
            text.split_once('=').map_or((None, text), |(name, new)| (Some(name), new));
        let reference = reference.replace(TAG, tag).replace(VERSION, version);
        let new = match reference.strip_prefix('*').filter(|_| name.is_some()) {
            Some(suffix) => Image::parse(&format!("name{suffix}"))
                .filter(|image| image.name() == "name")
                .map(|image| Image { repository: String::new(), ..image }),
            None => Image::parse(reference.strip_suffix(":*").unwrap_or(&reference)),
        }?;
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_graphic());
        (name.is_none_or(is_name) && !new.has_capitals()).then(|| Self {
            name: name.map(str::to_owned),
            new,
            written: written.clone(),
        })
    }
}
