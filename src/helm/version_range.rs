//! A range of versions such as `kubeVersion`, as Helm reads it with Masterminds/semver 3.4.
//!
//! The `semver` crate reads Cargo's ranges. Those have no `||`, `!=` or `A - B`, take a bare version for
//! a caret, and admit a prerelease only of the very version that they name.

use std::ops::Range;

use semver::{BuildMetadata, Prerelease, Version};

/// Comparing two ranges takes time in the square of their length.
const LONGEST: usize = 2000;

/// A version is within the range if it meets all the terms of one alternative.
pub struct VersionRange(Vec<Vec<Term>>);

struct Term {
    operator: Operator,
    /// A number that is left out, or is a wildcard, is zero here.
    bound: Version,
    /// How many of its three numbers are spelt out.
    precision: usize,
    /// Where its version is in the text of its alternative.
    spelling: Range<usize>,
}

#[derive(Clone, Copy)]
enum Operator {
    Equal,
    NotEqual,
    Above,
    AtLeast,
    Below,
    AtMost,
    Tilde,
    Caret,
}

/// The first match is taken, so `>=` has to come before `>`.
const OPERATORS: [(&str, Operator); 12] = [
    (">=", Operator::AtLeast),
    ("=>", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("=<", Operator::AtMost),
    ("!=", Operator::NotEqual),
    ("~>", Operator::Tilde),
    (">", Operator::Above),
    ("<", Operator::Below),
    ("~", Operator::Tilde),
    ("^", Operator::Caret),
    ("=", Operator::Equal),
    ("", Operator::Equal),
];

impl VersionRange {
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > LONGEST {
            return None;
        }
        text.split("||").map(terms).collect::<Option<_>>().map(Self)
    }

    /// Cloud providers' versions, such as `1.30.2-gke.1`, are prereleases. Only an alternative that
    /// names a prerelease admits any.
    pub fn admits(&self, version: &Version) -> bool {
        let version = &Version { build: BuildMetadata::EMPTY, ..version.clone() };
        self.0.iter().any(|terms| {
            (version.pre.is_empty() || terms.iter().any(|term| !term.bound.pre.is_empty()))
                && terms.iter().all(|term| term.admits(version))
        })
    }

    /// A range's text with `-0` after each bound that would shut out the builds of EKS and GKE. It admits
    /// the same releases. An older Helm needs that mark on each bound, and not only on one.
    pub fn with_vendors(text: &str) -> String {
        let marked = |alternative: &str| {
            let mut marked = alternative.to_owned();
            let terms = terms(alternative).unwrap_or_default();
            for Term { operator, bound, precision, spelling } in terms.into_iter().rev() {
                let is_plain = bound.pre.is_empty() && !marked[spelling.clone()].contains('+');
                match (operator, precision) {
                    _ if !is_plain => {}
                    (Operator::NotEqual, _) | (Operator::Equal | Operator::AtMost, 3) | (_, 0) => {}
                    // `>1.24.3-0` would let 1.24.3 in.
                    (Operator::Above, 3) => {
                        let next = Version { patch: bound.patch.saturating_add(1), ..bound };
                        let start = marked[..spelling.start].trim_end().len();
                        marked.replace_range(start..spelling.end, &format!("={next}-0"));
                    }
                    _ => marked.insert_str(spelling.end, "-0"),
                }
            }
            marked
        };
        text.split("||").map(marked).collect::<Vec<_>>().join("||")
    }

    /// The lowest release within the range, unless it has no lower bound.
    pub fn lowest_release(&self) -> Option<Version> {
        let candidates = self.0.iter().flatten().flat_map(|term| at_and_after(&term.bound));
        let lowest =
            candidates.filter(|version| version.pre.is_empty() && self.admits(version)).min();
        lowest.filter(|version| *version != Version::new(0, 0, 0))
    }

    /// Whether two ranges differ in prereleases at most.
    pub fn admits_same_releases(&self, other: &Self) -> bool {
        let mut releases = self.turning_points(other).filter(|version| version.pre.is_empty());
        releases.all(|version| self.admits(&version) == other.admits(&version))
    }

    /// Whether this admits a version that another range refuses.
    pub fn exceeds(&self, other: &Self) -> bool {
        self.turning_points(other).any(|version| self.admits(&version) && !other.admits(&version))
    }

    /// The lowest version on which two ranges disagree is a bound of one of the two, or directly follows one.
    fn turning_points<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Version> {
        self.0.iter().chain(&other.0).flatten().flat_map(|term| at_and_after(&term.bound))
    }
}

fn terms(alternative: &str) -> Option<Vec<Term>> {
    let (mut terms, mut rest) = (Vec::<Term>::new(), alternative.trim());
    while !rest.is_empty() {
        let (operator, after) = match (rest.strip_prefix("- "), terms.last_mut()) {
            (Some(after), Some(Term { operator: lower @ Operator::Equal, .. })) => {
                *lower = Operator::AtLeast;
                (Operator::AtMost, after)
            }
            _ => OPERATORS
                .iter()
                .find_map(|(spelling, operator)| Some((*operator, rest.strip_prefix(spelling)?)))?,
        };
        let after = after.trim_start();
        let start = alternative.trim_end().len() - after.len();
        let (version, after) = after.split_once([' ', '\t', ',']).unwrap_or((after, ""));
        terms.push(Term::parse(operator, version, start)?);
        rest = after.trim_start_matches([' ', '\t', ',']);
    }
    (!terms.is_empty()).then_some(terms)
}

impl Term {
    fn parse(operator: Operator, text: &str, start: usize) -> Option<Self> {
        let spelling = start..start + text.len();
        let text = text.strip_prefix('v').unwrap_or(text);
        let text = text.split_once('+').map_or(text, |(version, _build)| version);
        let (numbers, pre) = text.split_once('-').unwrap_or((text, ""));
        let spelt = numbers.split('.').take_while(|part| !["x", "X", "*"].contains(part));
        let spelt: Vec<u64> = spelt.map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let [major, minor, patch] = std::array::from_fn(|at| spelt.get(at).copied().unwrap_or(0));
        let bound =
            Version { pre: Prerelease::new(pre).ok()?, ..Version::new(major, minor, patch) };
        (numbers.split('.').count() <= 3).then_some(Self {
            operator,
            bound,
            precision: spelt.len(),
            spelling,
        })
    }

    fn admits(&self, version: &Version) -> bool {
        let Self { operator, bound, precision, .. } = self;
        let start = |version: &Version, length: usize| {
            let numbers = [version.major, version.minor, version.patch];
            std::array::from_fn::<_, 3, _>(|at| if at < length { numbers[at] } else { 0 })
        };
        let order = |length: usize| start(version, length).cmp(&start(bound, length));
        let is_from_bound_within = |length: usize| version >= bound && order(length).is_eq();
        // The arms for a lone wildcard look odd, and are what Helm does.
        match (operator, *precision) {
            (Operator::AtLeast, _) => version >= bound,
            (Operator::Below, _) => version < bound,
            (Operator::Equal, 3) => version == bound,
            (Operator::NotEqual, 0 | 3) => version != bound,
            (Operator::NotEqual, 2) => order(2).is_ne() || version.pre != bound.pre,
            (Operator::NotEqual, length) => order(length).is_ne(),
            (Operator::Above, 0 | 3) => version > bound,
            (Operator::Above, length) => order(length).is_gt(),
            (Operator::AtMost, 3) => version <= bound,
            (Operator::AtMost, 0) => order(2).is_le(),
            (Operator::AtMost, length) => order(length).is_le(),
            (Operator::Tilde, 3) if start(bound, 3) == [0; 3] => version >= bound,
            (Operator::Equal | Operator::Tilde, length) => is_from_bound_within(length.min(2)),
            (Operator::Caret, length) if bound.major > 0 || length == 1 => is_from_bound_within(1),
            (Operator::Caret, length) if bound.minor > 0 || length == 2 => is_from_bound_within(2),
            (Operator::Caret, _) => is_from_bound_within(3),
        }
    }
}

/// The versions at which a term with this bound may start or stop to hold.
fn at_and_after(bound: &Version) -> Vec<Version> {
    let Version { major, minor, patch, pre, .. } = bound;
    let releases = [
        Version::new(0, 0, 0),
        Version::new(*major, *minor, *patch),
        Version::new(*major, *minor, patch.saturating_add(1)),
        Version::new(*major, minor.saturating_add(1), 0),
        Version::new(major.saturating_add(1), 0, 0),
    ];
    let prereleases = ["", "0", pre.as_str(), &format!("{pre}.0")].map(Prerelease::new);
    let with_each = |release: &Version| -> Vec<Version> {
        let valid = prereleases.iter().flatten();
        valid.map(|pre| Version { pre: pre.clone(), ..release.clone() }).collect()
    };
    releases.iter().flat_map(with_each).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_exceeds_another_by_any_version() {
        for (first, second, exceeding) in [
            (">=1.25.0-0", ">= v1.25-0", [false, false]),
            ("1.25 - 1.30", ">=1.25.0, <1.31.0", [false, false]),
            ("~1.25 || 1.26.x", ">1.24 <=1.26", [false, false]),
            ("^1.25", ">=1.25 <2", [false, false]),
            (">=1.25.0", ">1.25.0", [true, false]),
            (">=1.25.0-0", ">=1.25.0", [true, false]),
            (">=1.25", ">=1.25 !=1.27.3", [true, false]),
            (">=1.25.0-gke.1", ">1.25.0-gke.1", [true, false]),
            ("<1.30", ">=1.20 <1.31", [true, true]),
        ] {
            let [a, b] = [first, second].map(|text| VersionRange::parse(text).unwrap());
            assert_eq!([a.exceeds(&b), b.exceeds(&a)], exceeding, "{first} and {second}");
        }
    }

    #[test]
    fn a_bound_admits_the_builds_of_vendors_and_the_same_releases() {
        for (written, marked) in [
            (">=1.25.0", ">=1.25.0-0"),
            (" >= v1.25, <1.31.0 ", " >= v1.25-0, <1.31.0-0 "),
            ("> 1.24.3 !=1.27.1", ">=1.24.4-0 !=1.27.1"),
            (">1.24 <=1.30", ">1.24-0 <=1.30-0"),
            ("~1.28 || 1.29.x", "~1.28-0 || 1.29.x-0"),
            ("1.25 - 1.30.2", "1.25-0 - 1.30.2"),
            (">=1.25.0-0", ">=1.25.0-0"),
        ] {
            assert_eq!(VersionRange::with_vendors(written), marked);
            let [before, after] = [written, marked].map(|text| VersionRange::parse(text).unwrap());
            assert!(after.admits(&"1.29.4-eks-1a2b3c4".parse().unwrap()), "{marked}");
            for release in
                (20..35).flat_map(|minor| (0..6).map(move |patch| Version::new(1, minor, patch)))
            {
                assert_eq!(
                    before.admits(&release),
                    after.admits(&release),
                    "{marked} and {release}"
                );
            }
        }
    }

    #[test]
    fn nonsense_is_no_range() {
        for text in ["", "new", ">=", "1.2.3.4", "1.2 ||", "- 1", "1.é", "99999999999999999999"] {
            assert!(VersionRange::parse(text).is_none(), "{text}");
        }
    }
}
