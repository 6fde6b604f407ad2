//! The annotations of Chart.yaml that Artifact Hub reads.

use crate::kube::Image;

use crate::yaml::{self, Node, Writer};

pub const CHANGES: &str = "artifacthub.io/changes";
pub const CRDS: &str = "artifacthub.io/crds";
pub const IMAGES: &str = "artifacthub.io/images";
pub const OPERATOR: &str = "artifacthub.io/operator";
pub const PRERELEASE: &str = "artifacthub.io/prerelease";
/// A release sets these to `true` where they hold, unless the chart has them.
pub const MARKS: [&str; 2] = [OPERATOR, PRERELEASE];

/// Artifact Hub refuses a whole version for one image that it cannot parse, and its parser is
/// stricter than a kubelet's. It would take a placeholder such as `controller` for an image on Docker Hub.
pub fn listable_image(text: &str) -> Option<Image> {
    let image = Image::parse(text).filter(|_| !Image::is_placeholder(text))?;
    let is_plain_digest =
        |digest: &str| digest.starts_with("sha256:") && !digest.contains(char::is_uppercase);
    ((2..=255).contains(&image.repository.len())
        && (image.digest.is_empty() || is_plain_digest(&image.digest)))
    .then_some(image)
}

/// Takes the images out of a Chart.yaml that an earlier kustochart listed, and this one does not.
pub fn drop_unlistable_images(chart: &mut Node) {
    let Some(annotations) = chart.get_mut("annotations") else { return };
    let listed = yaml::document(annotations[IMAGES].text()).unwrap_or_default();
    let is_listable = |entry: &&Node| listable_image(entry["image"].text()).is_some();
    let kept: Vec<Node> = listed.items().iter().filter(is_listable).cloned().collect();
    match kept.len() {
        all if all == listed.items().len() => {}
        0 => drop(annotations.remove(IMAGES)),
        _ => annotations.set(IMAGES, Writer::document(&Node::list(kept)).as_str().into()),
    }
}
