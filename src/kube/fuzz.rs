//! Seeded fuzzing of image references, selectors and field paths.

use super::{FieldPath, Image, Manifests, Scopes, Selector};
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

#[test]
fn any_selector_picks_through_the_index_what_it_picks_one_by_one() {
    let text_of = |(kind, name)| {
        format!("---\n{{apiVersion: v1, kind: {kind}, metadata: {{name: {name}}}}}\n")
    };
    let written = [("Secret", "a"), ("Secret", "a-2456789bcd"), ("Service", "a"), ("Service", "é")];
    let mut objects = super::parse(&written.map(text_of).concat());
    objects[3].plain_name = Some("aa".into());
    let manifests = Manifests::new(objects, Some("a".into()), Scopes::default()).unwrap();
    run(
        5000,
        |random| {
            text(random, "secret¦Service¦*¦é", 1)
                + "/"
                + &text(random, "a¦a¦é¦-2456789bcd¦/¦*¦?¦[¦]¦!", 3)
        },
        |written| {
            let Ok(selector) = Selector::parse(written, None) else { return };
            let picked = manifests.iter().filter(|(_, object)| selector.picks(object, Some("a")));
            assert_eq!(manifests.picked_by(&selector), Vec::from_iter(picked.map(|(at, _)| at)));
        },
    );
}
