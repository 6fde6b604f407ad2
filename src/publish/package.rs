//! The artifacts of one version of a chart.

use semver::Version;

use super::BundleArchive;
use crate::helm::{ChartYaml, archive};
use crate::support::diagnostic::Result;
use crate::support::digest::sha256;
use crate::support::files::Files;

pub struct Package {
    pub name: String,
    pub version: Version,
    pub archive: Vec<u8>,
    pub sha256: String,
    pub metadata: ChartYaml,
    /// The chart's Markdown files.
    pub docs: Files,
    /// `install.yaml` and `images.txt`.
    pub extras: Files,
    /// The OLM bundle that goes with the chart.
    pub bundle: Option<BundleArchive>,
    /// The release notes, in Markdown.
    pub notes: String,
    /// The signature, if there is to be one. It is empty until the plan is carried out.
    pub provenance: Option<Vec<u8>>,
    /// Whether it is the version that `helm install` will pick.
    pub is_latest: bool,
    /// Where GitHub serves the archive, once it does.
    pub hosted_at: Option<String>,
}

impl Package {
    pub fn of_archive(name: &str, version: &Version, archive: Vec<u8>) -> Result<Self> {
        let mut docs = archive::unpack(&archive::file_name(name, version), archive.as_slice())?;
        let metadata = ChartYaml::of(&docs)?;
        docs.retain(|path, _| path.ends_with(".md") && !path.contains('/'));
        Ok(Self {
            name: name.to_owned(),
            version: version.clone(),
            sha256: sha256(&archive),
            archive,
            metadata,
            docs,
            extras: Files::new(),
            bundle: None,
            notes: String::new(),
            provenance: None,
            is_latest: false,
            hosted_at: None,
        })
    }

    /// `NAME-VERSION`.
    pub fn tag(&self) -> String {
        format!("{}-{}", self.name, self.version)
    }

    pub fn file_name(&self) -> String {
        archive::file_name(&self.name, &self.version)
    }

    /// The artifacts side by side, the archive first.
    pub fn assets(&self) -> Vec<(String, Vec<u8>)> {
        self.signed_archive().chain(self.companions("")).collect()
    }

    /// The artifacts for a folder that all versions share: the archive first, and its companions in `NAME-VERSION/`.
    pub fn in_shared_folder(&self) -> Vec<(String, Vec<u8>)> {
        let notes = ("NOTES.md".to_owned(), self.notes.clone().into_bytes());
        let within = |(name, content)| (format!("{}/{name}", self.tag()), content);
        self.signed_archive().chain(self.companions("../").chain([notes]).map(within)).collect()
    }

    fn signed_archive(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        let signature =
            self.provenance.clone().map(|signature| (self.file_name() + ".prov", signature));
        [(self.file_name(), self.archive.clone())].into_iter().chain(signature)
    }

    fn companions(&self, way_to_archive: &str) -> impl Iterator<Item = (String, Vec<u8>)> {
        let mut sums = format!("{}  {way_to_archive}{}\n", self.sha256, self.file_name());
        let mut files = self.extras.clone();
        files.extend(
            self.bundle.iter().map(|bundle| (bundle.file_name.clone(), bundle.bytes.clone())),
        );
        sums.extend(files.iter().map(|(name, content)| format!("{}  {name}\n", sha256(content))));
        files.into_iter().chain([("SHA256SUMS".to_owned(), sums.into_bytes())])
    }
}
