//! Compares the main Namespace's level of Pod Security, which is in no render.

use super::sides::Side;
use crate::check::compat::{self, Finding};
use crate::helm;
use crate::kube::{self, POD_SECURITY};
use crate::yaml::{self, Node};

/// The finding names the namespace that the sides are `rendered_into`, unless manifests name one.
pub fn compare(sides: &[Side; 2], rendered_into: &str) -> Option<Finding> {
    // A rule may have changed the label, so both sides are read in the same way if they can be.
    let either = |side: &Side| side.level_in_manifests().or_else(|| side.level_in_templates());
    let readers = [Side::level_in_manifests, Side::level_in_templates, either];
    let [old, new] = readers.iter().find_map(|of| Some([of(&sides[0])?, of(&sides[1])?]))?;
    let main = sides.iter().rev().find_map(Side::namespace).unwrap_or(rendered_into);
    compat::of_main_namespace(main, [&old, &new])
}

impl Side {
    /// The main Namespace's level of Pod Security, if the manifests are at hand. It is null if they set none.
    fn level_in_manifests(&self) -> Option<Node> {
        let objects = match self {
            Self::Manifests(objects) => objects,
            Self::Chart(..) => &self.blueprint()?.manifests.objects,
        };
        let name = self.namespace()?;
        let main = objects.iter().find(|it| it.is(kube::NAMESPACE) && it.id.name == name);
        Some(main.map(|main| main.labels()[POD_SECURITY].clone()).unwrap_or_default())
    }

    /// The same from a generated chart, which renders that Namespace only on a cluster.
    fn level_in_templates(&self) -> Option<Node> {
        let Self::Chart(files, _) = self else { return None };
        files.get(helm::files::DEFAULTS_FILE)?;
        let is_main = |text: &&str| {
            let name = text
                .split_once("\nkind: Namespace\n")
                .and_then(|(_, rest)| rest.split_once("\n  name: "));
            name.is_some_and(|(_, rest)| {
                rest.lines().take(1).any(|it| it.contains(".Release.Namespace"))
            })
        };
        let mut texts = files.values().filter_map(|content| str::from_utf8(content).ok());
        let main = texts.find(is_main).unwrap_or_default();
        let line = main.lines().find(|line| line.contains(&format!(" {POD_SECURITY}: ")));
        Some(yaml::document(line.unwrap_or("{}"))?[POD_SECURITY].clone())
    }
}
