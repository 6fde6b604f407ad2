//! Seeded fuzzing of image references and field paths.

use super::{FieldPath, Image};
use crate::support::fuzz::{run, text};
use crate::yaml::Node;

#[test]
fn any_image_prints_back_as_it_was_written() {
    let fragments =
        format!("a¦B¦0¦.¦-¦_¦/¦/¦:¦:¦@¦@sha256:{}¦localhost¦r.io/¦[::1]¦é¦ ¦$(X)", "0f".repeat(32));
    run(
        20_000,
        |random| text(random, &fragments, 8),
        |written| {
            assert_eq!(Image::split(written).to_string(), *written);
            assert!(Image::parse(written).is_none_or(|image| !image.repository.is_empty()
                && written.is_ascii()
                && !written.contains(' ')));
        },
    );
}

#[test]
fn any_field_path_is_refused_or_leads_to_what_exists() {
    let root =
        Node::from(&serde_json::json!({"a": [{"a": "é", "a.a": [0]}, "a"], "é": {"0": null}}));
    run(
        20_000,
        |random| text(random, "a¦a¦é¦0¦.¦.¦[¦]¦].¦=¦*¦\\¦\\.¦99999999999999999999", 9),
        |written| {
            for reach in FieldPath::parse(written, None).iter().flat_map(|path| path.reach(&root)) {
                assert!(std::ptr::eq(root.find(&reach.path).unwrap(), reach.node));
                // What a message shows can be pasted into a rule.
                if let Ok(shown) = FieldPath::parse(&reach.path.to_string(), None) {
                    assert!(
                        shown
                            .reach(&root)
                            .iter()
                            .any(|again| again.path == reach.path && again.missing.is_empty())
                    );
                }
            }
        },
    );
}
