//! Seeded fuzzing of a whole build.

use fastrand::Rng;

use crate::check::compat::{self, Release};
use crate::commands::generate::Generator;
use crate::config::{Overrides, Project};
use crate::project::UnusedImage;
use crate::project::dependencies::Supply;
use crate::project::input::Loader;
use crate::support::fuzz::{run, text};
use crate::support::source::Source;
use crate::yaml::{self, Data, Node, Path, Writer};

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
        crate::system::output::read(concat!(env!("CARGO_MANIFEST_DIR"), "/manifests").as_ref())
            .unwrap();
    let objects: Vec<Node> = example
        .keys()
        .flat_map(|path| crate::helm::files::documents(&example, path).unwrap())
        .collect();
    let folder = tempfile::tempdir().unwrap();
    let [built, bundled] = [0, 0].map(std::cell::Cell::new);
    let release = |manifests: &str, has_release_names: bool| {
        std::fs::write(folder.path().join("in.yaml"), manifests).unwrap();
        let settings = format!(
            "[[chart]]\nname = 'parcel'\nversion = '1.0.0'\nmanifests = ['in.yaml']\nrelease-names = {has_release_names}\n[bundle]"
        );
        let project = Project::parse(
            Source::new("release.toml", settings),
            folder.path(),
            &Overrides::default(),
        )
        .unwrap();
        let (loader, warnings, supply) =
            (&mut Loader::default(), &mut Vec::new(), Supply::Built(folder.path()));
        let mut generator = Generator {
            loader,
            supply,
            warnings: Some(warnings),
            unused_image: UnusedImage::Refuse,
        };
        let (settings, own) = project.bundled().unwrap();
        if let Ok(bundle) = generator.bundle(settings, own, semver::Version::new(1, 0, 0), |_| {}) {
            assert!(crate::olm::version_of(&bundle.files).is_some());
            bundled.set(bundled.get() + 1);
        }
        let chart = generator.chart(&project.charts[0], semver::Version::new(1, 0, 0), &[]).ok()?;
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
        Release::of_objects(manifests.objects.clone(), manifests.namespace.clone())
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
    assert!(bundled.get() > 15, "too few of the inputs get as far as a bundle");
}
