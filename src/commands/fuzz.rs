//! Seeded fuzzing of a whole build.

use fastrand::Rng;

use crate::check::compat::{self, Release};
use crate::commands::generate::Generator;
use crate::config::{Overrides, Project};
use crate::olm::catalog::{self, Listing};
use crate::project::UnusedImage;
use crate::project::dependencies::Supply;
use crate::project::input::Loader;
use crate::support::files::Files;
use crate::support::fuzz::{mangled, run, text};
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
            helm: &crate::system::helm::Helm::new(None),
            loader,
            supply,
            warnings: Some(warnings),
            unused_image: UnusedImage::Refuse,
        };
        let (settings, of_bundle) = project.bundled().unwrap();
        if let Ok(bundle) =
            generator.bundle(settings, of_bundle, semver::Version::new(1, 0, 0), |_| {})
        {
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
                compat::compare(&old, &new);
            }
        },
    );
    assert!(built.get() > 30, "too few of the inputs get as far as a chart");
    assert!(bundled.get() > 15, "too few of the inputs get as far as a bundle");
}

#[test]
fn any_catalog_is_refused_or_gains_the_bundle_once() {
    const ODD: &str = "é¦ ¦\n¦\n  ¦\r\n¦---\n¦--- ¦: ¦- ¦[]¦{}¦ #¦~¦1¦'¦&a ¦*a";
    let settings = "[[chart]]\nname = 'a'\nversion = '1.0.0'\nmanifests = ['manifests']\n[bundle]";
    let root = env!("CARGO_MANIFEST_DIR").as_ref();
    let project =
        Project::parse(Source::new("release.toml", settings.into()), root, &Overrides::default())
            .unwrap();
    let (settings, of_bundle) = project.bundled().unwrap();

    let mut generator = Generator {
        helm: &crate::system::helm::Helm::new(None),
        loader: &mut Loader::default(),
        supply: Supply::Built(root),
        warnings: None,
        unused_image: UnusedImage::Refuse,
    };
    let bundle =
        generator.bundle(settings, of_bundle, semver::Version::new(2, 0, 0), |_| {}).unwrap();
    let listing = Listing { bundle: &bundle, image: "a@sha256:0", previous: None };

    let entry = |version: &str| {
        format!(
            "---\nschema: olm.bundle\npackage: a\nname: a.v{version}\nproperties:\n- type: olm.package\n  value: {{version: {version}}}\n"
        )
    };
    let written = "schema: olm.package\nname: a\ndefaultChannel: alpha\n---\nschema: olm.channel\npackage: a\nname: alpha\n\
    entries:\n- name: a.v1.0.0 # é\n- name: a.v3.0.0\n  replaces: a.v1.0.0\n".to_owned() + &entry("1.0.0") + &entry("3.0.0");
    let merged = std::cell::Cell::new(0);
    run(
        500,
        |random| mangled(random, &written, ODD),
        |text| {
            let files = Files::from([("catalog.yaml".into(), text.clone().into())]);
            let Ok(changed) = catalog::merge(&files, "catalog.yaml", &listing) else { return };
            merged.set(merged.get() + 1);
            assert!(catalog::merge(&changed, "catalog.yaml", &listing).unwrap().is_empty());
        },
    );
    assert!(merged.get() > 100, "too few of the inputs are catalogs");
}
