//! Names that end in the version of a release, such as `certgen-v1-0-1`.

use super::{CONFIG_MAP, Id, JOB, Kind, SECRET, SERVICE_ACCOUNT};

/// A Job cannot be changed, so projects rename it for each release, along with what it runs on. A new
/// name for another kind loses pods, data or an address, so there the version is a part of the identity.
const MADE_ANEW: [Kind; 4] = [JOB, CONFIG_MAP, SECRET, SERVICE_ACCOUNT];
const SEPARATORS: [char; 2] = ['-', '.'];
const PRERELEASE_WORDS: [&str; 3] = ["alpha", "beta", "rc"];

impl Id {
    /// The name without its version and kustomize's hash, if it ends in a version.
    pub fn unversioned_name(&self) -> Option<&str> {
        without_version(self.stable_name()).filter(|_| MADE_ANEW.iter().any(|kind| self.is(*kind)))
    }

    /// What stays the same from one release to the next.
    pub fn unversioned(&self) -> Self {
        Self { name: self.unversioned_name().unwrap_or(self.stable_name()).into(), ..self.clone() }
    }
}

fn without_version(name: &str) -> Option<&str> {
    let is_number = |word: &str| !word.is_empty() && word.bytes().all(|c| c.is_ascii_digit());
    let mut rest = without_prerelease(name);
    let mut numbers = Vec::new();
    while let Some((before, word)) = rest.rsplit_once(SEPARATORS) {
        // A lone `v2` is more often a generation that runs beside the first.
        if word.strip_prefix('v').is_some_and(is_number) {
            return (!numbers.is_empty() && !before.is_empty()).then_some(before);
        } else if !is_number(word) {
            break;
        }
        numbers.push(word);
        rest = before;
    }
    // Without a `v`, two numbers may count shards, four may be an address, and long ones a date.
    let is_plain =
        |number: &&str| number.len() <= 3 && (*number == "0" || !number.starts_with('0'));
    (numbers.len() == 3 && numbers.iter().all(is_plain) && !rest.is_empty()).then_some(rest)
}

/// Takes off an end such as `-rc1`, `-rc.1` or `-beta`.
fn without_prerelease(name: &str) -> &str {
    let bare = name.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches(SEPARATORS);
    let before = |word: &&str| bare.strip_suffix(word)?.strip_suffix(SEPARATORS);
    PRERELEASE_WORDS.iter().find_map(before).unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::without_version;

    #[test]
    fn only_a_whole_version_is_taken_off() {
        for end in
            ["-v1-30-0", "-v1.20.1", ".v0.5", "-1.8.0", "-1-8-0", "-v2-0-0-rc-1", "-v1.2-beta3"]
        {
            assert_eq!(without_version(&format!("k8s-job{end}")), Some("k8s-job"), "{end}");
        }
        assert_eq!(without_version("step-2-v1-0-0"), Some("step-2"));
        for name in
            ["a-v2", "a-2", "a-1-2", "a-v1beta1", "a-10-0-0-1", "a-2024-01-15", "a-rc1", "v1-0-0"]
        {
            assert_eq!(without_version(name), None, "{name}");
        }
    }
}
