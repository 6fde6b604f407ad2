//! Container image references.

use std::fmt;

use crate::support::ascii::is_word;

/// `[REGISTRY/]REPOSITORY[:TAG][@DIGEST]`, with absent parts empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Image {
    pub registry: String,
    pub repository: String,
    pub tag: String,
    pub digest: String,
}

impl Image {
    /// Splits any text so that it prints back the same. What is no reference, such as `ko://…`
    /// or `$(IMAGE)`, becomes the repository.
    pub fn split(text: &str) -> Self {
        Self::parse(text).unwrap_or_else(|| Self { repository: text.to_owned(), ..Self::default() })
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (rest, digest) = text.split_once('@').unwrap_or((text, ""));
        let (name, tag) =
            rest.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((rest, ""));
        let (registry, repository) = name
            .split_once('/')
            .filter(|(host, _)| host.contains(['.', ':']) || *host == "localhost")
            .unwrap_or(("", name));

        let valid = (registry.is_empty()
            || is_word(registry, "._-:[]") && !registry.ends_with(':'))
            && repository
                .split('/')
                .all(|part| is_word(part, "._-") && !part.starts_with(['.', '-']))
            && (tag.is_empty()
                || is_word(tag, "._-") && tag.len() <= 128 && !tag.starts_with(['.', '-']))
            && (digest.is_empty() || is_digest(digest));
        let image = Self {
            registry: registry.into(),
            repository: repository.into(),
            tag: tag.into(),
            digest: digest.into(),
        };
        (valid && image.to_string() == text).then_some(image)
    }

    /// Whether text only stands for an image, as kubebuilder's `controller` and `IMAGE_NAME` do.
    /// `localhost/` is what Podman puts before an image that has not been pushed.
    pub fn is_placeholder(text: &str) -> bool {
        Self::parse(text).is_none_or(|image| {
            image.name() == "controller" || image.registry == "localhost" || image.has_capitals()
        })
    }

    /// Whether it is the placeholder of kubebuilder or of ko, which is never anything else.
    pub fn is_scaffolded(text: &str) -> bool {
        text.starts_with("ko://") || Self::split(text).name() == "controller"
    }

    /// Whether a real image is untagged or `latest`.
    pub fn is_floating(text: &str) -> bool {
        let image = Self::split(text);
        !Self::is_placeholder(text)
            && image.digest.is_empty()
            && ["", "latest"].contains(&image.tag.as_str())
    }

    /// Whether its tag names a branch or a build, and no release.
    pub fn is_moving(&self) -> bool {
        let tags = ["", "dev", "devel", "edge", "latest", "main", "master"];
        self.digest.is_empty() && tags.contains(&self.tag.as_str())
    }

    /// No registry has a repository with a capital letter.
    pub fn has_capitals(&self) -> bool {
        self.repository.contains(char::is_uppercase)
    }

    /// Whether it has a tag or a digest.
    pub fn has_version(&self) -> bool {
        !self.tag.is_empty() || !self.digest.is_empty()
    }

    /// The reference without its tag and digest, which is what kustomize calls an image's name.
    pub fn name(&self) -> String {
        match self.registry.as_str() {
            "" => self.repository.clone(),
            registry => format!("{registry}/{}", self.repository),
        }
    }
}

fn is_digest(text: &str) -> bool {
    text.split_once(':').is_some_and(|(algorithm, hash)| {
        let long_enough = match algorithm {
            "sha256" => hash.len() == 64,
            _ => hash.len() >= 32 && is_word(algorithm, ""),
        };
        long_enough && hash.chars().all(|c| c.is_ascii_hexdigit())
    })
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())?;
        for (separator, part) in [(':', &self.tag), ('@', &self.digest)] {
            if !part.is_empty() {
                write!(f, "{separator}{part}")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_split_into_their_parts() {
        let digest = format!("sha256:{}", "1".repeat(64));
        for (text, parts) in [
            ("busybox".to_owned(), ["", "busybox", "", ""]),
            ("team/app:1.10".to_owned(), ["", "team/app", "1.10", ""]),
            ("host:5443/app".to_owned(), ["host:5443", "app", "", ""]),
            (format!("localhost/a/b:v4@{digest}"), ["localhost", "a/b", "v4", &digest]),
            ("ko://example.com/cmd/app".to_owned(), ["", "ko://example.com/cmd/app", "", ""]),
            ("app:".to_owned(), ["", "app:", "", ""]),
            ("app@sha256:12".to_owned(), ["", "app@sha256:12", "", ""]),
        ] {
            let image = Image::split(&text);
            assert_eq!([&image.registry, &image.repository, &image.tag, &image.digest], parts);
            assert_eq!(image.to_string(), text);
        }
    }
}
