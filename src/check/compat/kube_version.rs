//! Whether Helm still installs a chart on each version of Kubernetes that the last one took.

use super::Class::{Breaking, Fix};
use super::{Findings, Kind, Release};
use crate::helm::VersionRange;
use crate::helm::chart_yaml::FILE_NAME;

const NARROWED: Kind = (Breaking, "kube-version-narrowed");
const WIDENED: Kind = (Fix, "kube-version-widened");

pub fn compare(old: &Release, new: &Release, findings: &mut Findings) {
    let (Some(old), Some(new)) = (&old.chart, &new.chart) else { return };
    let (old, new) = (old.kube_version.as_str(), new.kube_version.as_str());
    // A range that is taken away is lost metadata.
    if old == new || new.is_empty() {
        return;
    }
    let kind = match (VersionRange::parse(old), VersionRange::parse(new)) {
        (Some(old), Some(new)) if old.exceeds(&new) => NARROWED,
        (Some(old), Some(new)) if new.exceeds(&old) => WIDENED,
        (Some(_), Some(_)) => return,
        // The range is new, or one of the two cannot be read.
        _ => NARROWED,
    };
    let old = if old.is_empty() { "any" } else { old };
    findings.add_step(kind, FILE_NAME, [old, new]);
}
