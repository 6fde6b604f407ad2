//! The image of a container, as values.

use serde_json::json;

use crate::analysis::workloads::Container;
use crate::chart::{Declaration, Draft};
use crate::diagnostic::Result;
use crate::kubernetes::Image;
use crate::template::{Expr, Tree};

pub fn offer(draft: &mut Draft, template: usize, container: &Container) -> Result<()> {
    let Some(image) = container.node["image"].as_str().map(Image::split) else { return Ok(()) };
    let key = container.key.child("image");
    let policy = container.node["imagePullPolicy"].text();
    let parts = [
        (
            "registry",
            image.registry.as_str(),
            format!("Registry of the {} container's image.", container.name()),
        ),
        ("repository", &image.repository, "Repository of the image.".into()),
        ("tag", &image.tag, "Tag of the image.".into()),
        (
            "digest",
            &image.digest,
            "Digest of the image, as `sha256:…`. It takes precedence over the tag.".into(),
        ),
        (
            "pullPolicy",
            policy,
            "Always, IfNotPresent or Never. Empty leaves it to Kubernetes.".into(),
        ),
    ];
    for (part, default, description) in parts {
        let schema = json!({"type": "string"});
        draft.values.declare(Declaration {
            key: key.child(part),
            default: default.into(),
            description,
            schema,
        })?;
    }
    let tree = &mut draft.templates[template].tree;
    if let Some(entry) = tree.entry(&container.path.key("image")) {
        entry.tree =
            Tree::inline(Expr::Helper("image", vec![Expr::Value(key.clone())]).pipe("quote"));
    }
    if let Some(entry) = tree.ensure(&container.path.key("imagePullPolicy")) {
        entry.binding = Some(Expr::Value(key.child("pullPolicy")));
        entry.tree = Tree::inline(Expr::Bound.pipe("quote"));
    }
    Ok(())
}
