//! The step between two versions that some findings need.

use semver::Version;
use serde::Serialize;

use super::{Class, Finding, waivers};
use crate::config::{BreakingIn, Versioning};

/// What some findings ask of a release's version.
#[derive(Debug, Clone)]
pub struct Step {
    pub bump: Bump,
    /// The lowest version that would do, if the old one is known.
    pub next: Option<Version>,
}

impl Step {
    /// Waives those findings that are waived for the new version, or for the lowest possible if that is still open.
    pub fn of(
        findings: &mut [Finding],
        rules: &Versioning,
        old: Option<&Version>,
        new: Option<&Version>,
    ) -> Self {
        let mut bump_for = |version: Option<&Version>| {
            let holding: Vec<_> =
                rules.waivers.iter().filter(|waiver| waiver.holds_for(version)).collect();
            waivers::apply(&holding, findings);
            Bump::of(findings, rules.breaking_in)
        };
        let next = old.map(|old| {
            let plain = bump_for(None).after(old);
            let named = rules.waivers.iter().filter_map(|waiver| waiver.version.as_ref());
            let enough = named.filter(|version| {
                *version > old && bump_for(Some(version)).is_covered(old, version)
            });
            enough.cloned().fold(plain, Version::min)
        });
        let new = new.filter(|new| old.is_none_or(|old| *new > old));
        let open = next.as_ref().filter(|next| Some(*next) > old);
        Self { bump: bump_for(new.or(open)), next }
    }
}

/// The number of the version that a change has to raise, from 1.0.0 on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bump {
    None,
    Patch,
    Minor,
    Major,
}

impl Bump {
    /// A waived finding is still a change, which needs a new version.
    fn of(findings: &[Finding], breaking_in: BreakingIn) -> Self {
        let bump = |finding: &Finding| match (finding.class, breaking_in) {
            _ if finding.waived.is_some() => Self::Patch,
            (Class::Breaking, BreakingIn::Major) => Self::Major,
            (Class::Breaking, BreakingIn::Minor) | (Class::Feature, BreakingIn::Major) => {
                Self::Minor
            }
            _ => Self::Patch,
        };
        findings.iter().map(bump).max().unwrap_or(Self::None)
    }

    /// The smallest version after `old` that covers this. A prerelease has taken its step already.
    pub fn after(self, old: &Version) -> Version {
        let Version { major, minor, patch, .. } = *old;
        let is_pre = !old.pre.is_empty();
        match self {
            Self::None => old.clone(),
            Self::Major if major > 0 && !(is_pre && minor == 0 && patch == 0) => {
                Version::new(major.saturating_add(1), 0, 0)
            }
            Self::Major | Self::Minor if !(is_pre && patch == 0) => {
                Version::new(major, minor.saturating_add(1), 0)
            }
            _ if is_pre => Version::new(major, minor, patch),
            _ => Version::new(major, minor, patch.saturating_add(1)),
        }
    }

    /// Whether the step from `old` to `new` is large enough. A prerelease counts as what it leads to.
    pub fn is_covered(self, old: &Version, new: &Version) -> bool {
        let order = new.cmp_precedence(old);
        if self == Self::None {
            order.is_ge()
        } else {
            order.is_gt() && Version::new(new.major, new.minor, new.patch) >= self.after(old)
        }
    }
}

impl std::fmt::Display for Bump {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_is_the_smallest_that_covers_the_change() {
        let version = |text: &str| Version::parse(text).unwrap();
        for (old, bump, next) in [
            ("1.2.3", Bump::None, "1.2.3"),
            ("1.2.3", Bump::Patch, "1.2.4"),
            ("1.2.3", Bump::Minor, "1.3.0"),
            ("1.2.3", Bump::Major, "2.0.0"),
            ("0.2.3", Bump::Major, "0.3.0"),
            ("2.0.0-rc.1", Bump::Major, "2.0.0"),
            ("1.3.0-rc.1", Bump::Major, "2.0.0"),
            ("1.2.4-rc.1", Bump::Minor, "1.3.0"),
        ] {
            assert_eq!(bump.after(&version(old)), version(next), "{old} {bump}");
        }
        let covers = |old, new| Bump::Minor.is_covered(&version(old), &version(new));
        assert_eq!(
            [
                covers("1.2.3", "1.3.0-rc.1"),
                covers("1.3.0-rc.1", "1.3.0-rc.2"),
                covers("1.2.3", "1.2.9"),
                covers("1.3.0-rc.1", "1.3.0-rc.1+b")
            ],
            [true, true, false, false]
        );
    }
}
