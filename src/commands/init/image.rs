//! Finds the image that a project builds for each of its releases.

use std::path::Path;

use super::guess::Tags;
use crate::kube::Image;
use crate::support::source::Source;
use crate::system::git::Repository;

/// The variables in which Makefiles name the project's image.
const MAKE_VARIABLES: [&str; 2] = ["IMG", "IMAGE"];
/// How many variables one value may take, since they can refer to each other.
const MAX_EXPANSIONS: usize = 32;

/// The entry for `images`, unless the main image seems to be another project's.
pub fn of_releases(root: &Path, main: &str, name: &str, tags: Option<&Tags>) -> Option<String> {
    let made = from_makefile(root);
    let built = made.as_ref().map(Image::name);
    let adds_a_v = made.is_some_and(|image| image.tag == "v0");
    let image = Image::split(main);
    let usual_tag = match tags {
        // Without tags, a guess is only better than an image that `release` refuses.
        None if !Image::is_placeholder(main) && !Image::is_floating(main) => return None,
        None => Repository::around(root).top().ok().map(|_| "v{version}")?,
        Some(tags) if adds_a_v && !tags.start_with_v() => "v{version}",
        Some(_) if workflows_drop_the_v(root) => "{version}",
        Some(_) => "{tag}",
    };
    if Image::is_placeholder(main) {
        return Some(format!("{}:{usual_tag}", built?));
    }
    let repository = image.name();
    let is_built_here = built.as_ref() == Some(&repository) || is_named_like(&image, name);
    // The tag of an earlier release shows how the next is spelled.
    let spelled = tags.iter().flat_map(|tags| &tags.versions).find_map(|version| {
        let (before, after) = image.tag.split_once(&version.to_string())?;
        let is_whole =
            !before.ends_with(|c: char| c.is_ascii_digit() || c == '.') && after.is_empty();
        is_whole.then(|| match before.strip_suffix('v') {
            Some(before) if tags.is_some_and(Tags::start_with_v) => format!("{before}{{tag}}"),
            _ => format!("{before}{{version}}"),
        })
    });
    let tag = match spelled {
        Some(spelled) => spelled,
        None if image.is_moving() || is_built_here => usual_tag.to_owned(),
        None => return None,
    };
    // Docker Hub's official images, such as `nginx`, are never an operator's.
    (is_built_here || repository.contains('/')).then(|| format!("{repository}:{tag}"))
}

fn is_named_like(image: &Image, name: &str) -> bool {
    image.repository.split('/').any(|part| part == name)
}

/// The Makefile's image, where no command has to run to know its repository. A computed tag ends in 0.
fn from_makefile(root: &Path) -> Option<Image> {
    let makefile = Source::read(&root.join("Makefile")).ok()?;
    MAKE_VARIABLES.iter().find_map(|name| image_in(&makefile.text, name))
}

fn image_in(makefile: &str, variable: &str) -> Option<Image> {
    let value_of = |wanted: &str| {
        makefile.lines().find_map(|line| {
            let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=')?;
            let value = value.split('#').next()?.trim().trim_matches('"');
            (name.trim_end_matches(['?', ':']).trim_end() == wanted).then_some(value)
        })
    };
    let mut text = value_of(variable)?.to_owned();
    for _ in 0..MAX_EXPANSIONS {
        let Some((known, rest)) = text.split_once('$') else { break };
        if known.rsplit_once('/').is_some_and(|(_, last)| last.contains(':')) {
            text = format!("{known}0");
            break;
        }
        let (name, after) = rest.strip_prefix(['(', '{'])?.split_once([')', '}'])?;
        text = format!("{known}{}{after}", value_of(name)?);
    }
    Image::parse(&text).filter(|image| image.name().contains('/') && !Image::is_placeholder(&text))
}

/// Whether docker/metadata-action tags the images 1.2.3, and not v1.2.3 as well.
fn workflows_drop_the_v(root: &Path) -> bool {
    let files = std::fs::read_dir(root.join(".github/workflows")).into_iter().flatten().flatten();
    let sources: Vec<_> = files.filter_map(|file| Source::read(&file.path()).ok()).collect();
    let has = |rule: &str| sources.iter().any(|source| source.text.contains(rule));
    has("pattern={{version}}")
        && !["pattern={{raw}}", "pattern=v{{version}}", "event=tag"].into_iter().any(has)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_makefile_gives_the_repository_as_far_as_its_variables_do() {
        for (makefile, repository) in [
            ("IMG ?= example.com/a/b:latest # ours", Some("example.com/a/b")),
            ("R := example.com\nexport IMG=${R}/b:v$(shell cat VERSION)", Some("example.com/b")),
            ("R = localhost:5000\nN = b\nIMG = $(R)/$(N):$(TAG)", Some("localhost:5000/b")),
            ("BUNDLE_IMG = example.com/bundle\nIMG ?= controller:latest", None),
            ("IMG = example.com/$(UNSET):v1", None),
            ("IMG = example.com/$(shell whoami)/b:v1", None),
            ("IMG = example.com/$(IMG)", None),
        ] {
            assert_eq!(
                image_in(makefile, "IMG").map(|image| image.name()).as_deref(),
                repository,
                "{makefile}"
            );
        }
    }
}
