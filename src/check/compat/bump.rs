//! The step between two versions that some findings need.

use semver::Version;
use serde::Serialize;

use super::{Class, Finding};

/// The class of a change, whatever the version.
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
    pub fn of(findings: &[Finding]) -> Self {
        let bump = |finding: &Finding| match finding.class {
            Class::Breaking if finding.waived.is_none() => Self::Major,
            Class::Feature if finding.waived.is_none() => Self::Minor,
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
