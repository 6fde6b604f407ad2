//! Seeded fuzzing of what reads the user's text. `KUSTOCHART_SEED` draws other inputs, and
//! `KUSTOCHART_ROUNDS` multiplies their number.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use crate::compat::{self, Release};
use crate::config::{Overrides, Project};
use crate::dependencies::Supply;
use crate::generate::Generator;
use crate::input::Loader;
use crate::kubernetes::Image;
use crate::manifest::FieldPath;
use crate::source::Source;
use crate::yaml::{self, Data, Node, Path, Writer};

/// Checks inputs, and shows the first that fail.
pub fn run<T: std::fmt::Debug>(count: usize, draw: impl Fn(&mut Rng) -> T, check: impl Fn(&T)) {
    let number = |name: &str| std::env::var(name).map_or(1, |text| text.parse::<usize>().unwrap());
    let mut random = Rng::with_seed(number("KUSTOCHART_SEED") as u64);
    let inputs = (0..count * number("KUSTOCHART_ROUNDS")).map(|_| draw(&mut random));
    let failing = inputs.filter(|input| catch_unwind(AssertUnwindSafe(|| check(input))).is_err());
    let mut shown: Vec<String> = failing.take(10).map(|input| format!("{input:?}")).collect();
    shown.sort_by_key(String::len);
    assert!(shown.is_empty(), "it fails with:\n{}", shown.join("\n"));
}

/// Up to so many of some fragments, which are given with `¦` between them.
pub fn text(random: &mut Rng, fragments: &str, most: usize) -> String {
    let fragments: Vec<&str> = fragments.split('¦').collect();
    (0..random.usize(..=most)).map(|_| fragments[random.usize(..fragments.len())]).collect()
}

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

/// The example's objects, with some fields replaced by others, or by what no API allows.
fn mangled_manifests(random: &mut Rng, objects: &[Node]) -> String {
    const ODD: &str =
        "é¦-¦.¦/¦ ¦\n¦{{¦$(A)¦parcel-system¦parcel-¦global¦enabled¦..¦=¦--a=¦:¦Deployment¦default";
    let mut objects: Vec<Node> = objects.iter().filter(|_| random.u8(..3) > 0).cloned().collect();
    for _ in 0..random.usize(1..8) {
        let Some(at) = random.choice(0..objects.len()) else { break };
        let mut paths: Vec<Path> = Vec::new();
        objects[at].walk(&mut |path, _| {
            paths.push(path.clone());
            path.keys().next_back() != Some("openAPIV3Schema")
        });
        let [target, other] = [(); 2].map(|()| random.choice(&paths[1..]).unwrap());
        let new = match random.u8(..8) {
            0 => Node::default(),
            1 => Node::empty_map(),
            2 => Node::list([Node::default(), Data::Int(i64::MIN).into()]),
            3 | 4 => objects[at].at(other).clone(),
            _ => text(random, ODD, 3).as_str().into(),
        };
        *objects[at].find_mut(target).unwrap() = new;
    }
    objects.iter().map(|object| format!("---\n{}", Writer::document(object))).collect()
}

#[test]
fn no_manifests_make_a_build_or_a_comparison_panic() {
    let example =
        crate::output::read(concat!(env!("CARGO_MANIFEST_DIR"), "/manifests").as_ref()).unwrap();
    let objects: Vec<Node> = example
        .keys()
        .flat_map(|path| crate::chart::files::documents(&example, path).unwrap())
        .collect();
    let folder = tempfile::tempdir().unwrap();
    let built = std::cell::Cell::new(0);
    let release = |manifests: &str, has_release_names: bool| {
        std::fs::write(folder.path().join("in.yaml"), manifests).unwrap();
        let settings = format!(
            "[[chart]]\nname = 'parcel'\nversion = '1.0.0'\nmanifests = ['in.yaml']\nrelease-names = {has_release_names}"
        );
        let project = Project::parse(
            Source::new("release.toml", settings),
            folder.path(),
            &Overrides::default(),
        )
        .unwrap();
        let (loader, warnings, supply) =
            (&mut Loader::default(), &mut Vec::new(), Supply::Built(folder.path()));
        let mut generator =
            Generator { loader, supply, warnings, stamps_may_miss: false, wants_blueprint: true };
        let chart = generator.chart(&project.charts[0], semver::Version::new(1, 0, 0)).ok()?;
        built.set(built.get() + 1);
        assert!(
            chart
                .files
                .keys()
                .all(|path| path.split('/').all(|part| !["", ".", ".."].contains(&part)))
        );
        yaml::read(
            &Source::decode("values.yaml".into(), chart.files["values.yaml"].clone()).unwrap(),
            warnings,
        )
        .unwrap();
        let manifests = chart.blueprint?.manifests;
        Release::of_objects(manifests.objects, manifests.namespace)
            .ok()?
            .with_chart(&chart.files)
            .ok()
    };
    run(
        60,
        |random| [(); 2].map(|()| mangled_manifests(random, &objects)),
        |[old, new]| {
            if let (Some(old), Some(new)) = (release(old, false), release(new, true)) {
                compat::compare(&old, &new, &[]);
            }
        },
    );
    assert!(built.get() > 30, "too few of the inputs get as far as a chart");
}
