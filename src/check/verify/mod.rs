//! Proves the promise for a chart, with real Helm as the judge.

mod compare;
mod conditions;
mod content;
mod evaluate;
mod finding;
mod footprint;
mod liveness;
mod long_release;
mod options;
mod probes;
mod render;
mod soundness;
mod trial;
mod values;

use serde_json::Value;

use self::soundness::Soundness;
use self::trial::TestedChart;
use crate::chart::{Blueprint, Chart, Landing, Original};
use crate::check::probe::{Renders, get};
use crate::config::Settings;
use crate::helm::{self, ChartYaml, files};
use crate::kube;
use crate::project::hand_written;
use crate::support::diagnostic::{Result, counted};
use crate::support::files::Files;
use crate::support::parallel;
use crate::system::cluster::Cluster;
use crate::system::helm::{Helm, Staged};
use crate::system::helm_settings;
use crate::system::staged_chart::StagedChart;
use crate::yaml::Node;

pub use self::compare::is_promised;
pub use self::finding::{Check, Finding};
pub use self::render::{ReleaseId, Render};

pub use self::footprint::{Changed, changes};
pub use self::values::{all_on, default_values, original_values, required_values};

const OTHER_NAMESPACE: &str = "verify-elsewhere";

/// Checks `files` against `expected`, which is what the manifests and `release.toml` give today.
/// With `cluster`, which are Helm's arguments for reaching one, it also tries a dry run there.
pub fn verify(
    helm: &Helm,
    expected: &Chart,
    files: &Files,
    cluster: Option<&[String]>,
    announce: fn(&str),
) -> Result<Vec<Check>> {
    let progress = |step: &str| announce(&format!("Verifying {}: {step}", expected.identity.name));
    let (version, checks) =
        parallel::join(|| helm.version(), || checks(helm, expected, files, cluster, &progress));
    // If Helm is missing, too old or has crashed, what it has found says nothing about the chart.
    version.and(helm.require_no_crash()).and(checks)
}

fn checks(
    helm: &Helm,
    expected: &Chart,
    files: &Files,
    cluster: Option<&[String]>,
    progress: &(dyn Fn(&str) + Sync),
) -> Result<Vec<Check>> {
    progress("linting it, and rendering it in two namespaces");
    let staged = StagedChart::new(helm, files)?;
    let blueprint = expected.blueprint.as_ref();
    let values = original_values(blueprint);
    let at_home = ReleaseId {
        chart: &expected.identity.name,
        name: "verify",
        namespace: expected.home_namespace(),
    };
    let name = long_release::name(blueprint, at_home, &values);
    let moved = ReleaseId { name, namespace: OTHER_NAMESPACE, ..at_home };

    let judge = |release| render_and_compare(&staged, blueprint, release, &values);
    let from_home = || -> Result<_> {
        let (mut of_home, home) = judge(&at_home);
        of_home.extend(wrong_identity(expected, files)?);
        let Some((blueprint, home)) = blueprint.zip(home).filter(|_| of_home.is_empty()) else {
            return Ok((of_home, Vec::new()));
        };
        of_home = conditions::findings(blueprint, &staged, &at_home, &values);
        if !of_home.is_empty() {
            return Ok((of_home, Vec::new()));
        }
        progress(&match blueprint.singles().count() {
            0 => "trying its values".to_owned(),
            options => format!("trying its values and {}", counted(options, "option")),
        });
        Ok((of_home, away_from_home(blueprint, &staged, files, &home, [&at_home, &moved])?))
    };
    // The values take longest, so they do not wait for the other two.
    let (from_home, (of_lint, (mut of_moved, _))) = parallel::join(from_home, || {
        parallel::join(|| lint(&staged, blueprint, &values), || judge(&moved))
    });
    let ((of_home, further), of_lint) = (from_home?, of_lint?);

    // What is wrong at home is wrong elsewhere too, and need not be said twice.
    of_moved.retain(|new| {
        !of_home.iter().any(|old| {
            (&old.problem, &old.field, &old.source) == (&new.problem, &new.field, &new.source)
        })
    });
    let outcome = if blueprint.is_some() { "gives the manifests back" } else { "renders" };
    let about_home = format!("{outcome} in the namespace {}", at_home.namespace);
    let about_moved =
        format!("follows into another namespace, under a {}-character release name", name.len());
    let further = if of_lint.is_empty() { further } else { Vec::new() };
    let mut checks = vec![
        Check { name: "lint", about: "helm lint --strict".into(), findings: of_lint },
        Check { name: "same", about: about_home, findings: of_home },
        Check { name: "moved", about: about_moved, findings: of_moved },
    ];
    checks.extend(further);
    if let Some(arguments) = cluster {
        progress("asking the cluster");
        checks.push(dry_run(&staged, blueprint, &at_home, &values, arguments)?);
    }
    Ok(checks)
}

/// How a render differs from the manifests, and that render unless it has failed.
fn render_and_compare(
    staged: &StagedChart,
    blueprint: Option<&Blueprint>,
    release: &ReleaseId,
    values: &Value,
) -> (Vec<Finding>, Option<Render>) {
    match release.render(staged, values) {
        Ok(render) => (
            blueprint.map_or(Vec::new(), |blueprint| {
                compare::findings(blueprint, release, values, &render)
            }),
            Some(render),
        ),
        Err(error) => (vec![Finding::of_failure(error)], None),
    }
}

fn lint(
    staged: &StagedChart,
    blueprint: Option<&Blueprint>,
    values: &Value,
) -> Result<Vec<Finding>> {
    let mut lines = staged.lint(values)?;
    // The names and APIs that the manifests use are their affair, and the chart has to keep them.
    let is_generated = |line: &str| {
        blueprint.is_some_and(|blueprint| {
            blueprint.objects.values().any(|placed| {
                line.contains(&placed.file) && !blueprint.is_hand_written(&placed.file)
            })
        })
    };
    lines.retain(|line| {
        !(line.contains(" is deprecated in ")
            || line.contains("object name does not conform") && is_generated(line))
    });
    Ok(lines.into_iter().map(Finding::new).collect())
}

fn wrong_identity(expected: &Chart, files: &Files) -> Result<Vec<Finding>> {
    let (identity, found) = (&expected.identity, ChartYaml::of(files)?);
    let fields = [
        ("name", identity.name.clone(), found.name),
        ("version", identity.version.to_string(), found.version),
    ];
    let wrong = fields.into_iter().filter(|(_, expected, found)| expected != found);
    Ok(wrong
        .map(|(field, expected, found)| Finding {
            expected: Some(expected.into()),
            found: Some(found.into()),
            ..Finding::in_file("Chart.yaml", field, "differs")
        })
        .collect())
}

/// The checks that take the chart away from the manifests. `home` is the render that gives those back,
/// for the first of the `releases`.
fn away_from_home(
    blueprint: &Blueprint,
    staged: &StagedChart,
    files: &Files,
    home: &Render,
    releases: [&ReleaseId; 2],
) -> Result<Vec<Check>> {
    let release = *releases[0];
    let soundness = Soundness::new(blueprint, home, release.namespace);
    let lean = helm::trial::for_marks(files);
    let renders = Renders::new(staged, lean, release.name, &release.arguments())?;
    let tested = TestedChart::new(blueprint, &soundness, release, &renders);
    let has_options = !blueprint.variants.is_empty();
    let (of_values, of_options) = parallel::join(
        || with_other_values(&tested, staged, files, home),
        || has_options.then(|| options::check(blueprint, staged, &renders, releases)),
    );
    Ok(of_values?.into_iter().chain(of_options).collect())
}

fn with_other_values(
    tested: &TestedChart,
    staged: &StagedChart,
    files: &Files,
    home: &Render,
) -> Result<[Check; 3]> {
    let (blueprint, defaults) = (tested.blueprint, files::defaults(files)?);
    let (tried, as_installed) = parallel::join(
        || liveness::check(tested, &defaults),
        || unsound_as_installed(tested, staged, files),
    );
    let original = original_values(Some(blueprint));
    let mut unsound = tested.soundness.findings(home, &tested.evaluator(&original));
    if unsound.is_empty() {
        unsound = tried.unsound;
    }
    unsound.extend(as_installed?);

    let about =
        format!("each of {} values changes the render, in its own fields alone", tried.values);
    let astray = [changed_defaults(blueprint, &defaults), tried.astray].concat();
    let about_content = "each standard value arrives whole, and keeps what was there";
    let about_sound =
        "selectors, references and keep policies hold under each switch, choice and new name";
    Ok([
        Check { name: "values", about, findings: astray },
        Check { name: "content", about: about_content.into(), findings: tried.wrong_content },
        Check { name: "sound", about: about_sound.into(), findings: unsound },
    ])
}

/// The other renders undo the defaults that `release.toml` changes, and lack the chart's own test values.
fn unsound_as_installed(
    tested: &TestedChart,
    staged: &StagedChart,
    files: &Files,
) -> Result<Vec<Finding>> {
    let blueprint = tested.blueprint;
    let (original, required) = (original_values(Some(blueprint)), required_values(Some(blueprint)));
    let mut sets =
        Vec::from_iter((original != required).then(|| ("the default values", Value::Null)));
    for path in files.keys().filter(|path| files::is_test_values(path)) {
        sets.push((path, (&files::document(files, path)?).into()));
    }
    let found = parallel::map(sets, |(name, set)| {
        let values = helm::trial::merged([&required, &set]);
        let given = tested.evaluator(&values);
        let findings = match tested.release.render(staged, &values) {
            // An option may remove what the plain manifests rely on. Each is held to its own build.
            Ok(_) if has_an_option_on(blueprint, &given.values) => Vec::new(),
            Ok(render) => tested.soundness.findings(&render, &given),
            Err(error) => vec![Finding::of_failure(error)],
        };
        Vec::from_iter(findings.into_iter().map(|finding| finding.under(name)))
    });
    Ok(found.concat())
}

fn has_an_option_on(blueprint: &Blueprint, values: &Value) -> bool {
    blueprint
        .values
        .iter()
        .any(|(spec, _)| spec.is_option() && *get(values, &spec.key) != Value::from(spec.written()))
}

/// A generated chart has to keep the promise. A hand-written one has made none: it may be a library
/// or need values, so only the errors of `helm lint` count, with the values that chart-testing would give it.
pub fn for_release(helm: &Helm, chart: &Chart, settings: &Settings) -> Result<Vec<Check>> {
    let Some(folder) = settings.hand_written() else {
        return verify(helm, chart, &chart.files, None, |_| {});
    };
    let staged = Staged::new(&chart.files)?;
    let values =
        hand_written::test_values(&folder.value).map_or_else(|| staged.attach(b"{}"), Ok)?;
    let errors = helm
        .lint(&staged.path(), &values, &helm.kube_version_arguments(&chart.files)?)?
        .into_iter()
        .filter(|line| !line.starts_with("[WARNING]"));
    Ok(vec![Check {
        name: "lint",
        about: "helm lint".into(),
        findings: errors.map(Finding::new).collect(),
    }])
}

/// The renders above have overridden the defaults that `release.toml` changes, so look at those directly.
fn changed_defaults(blueprint: &Blueprint, defaults: &Node) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (spec, landings) in
        blueprint.values.iter().filter(|(spec, _)| !matches!(spec.original, Original::Default))
    {
        let found = spec.key.parts().iter().fold(defaults, |map, part| &map[part.as_str()]);
        let is_secret = |landing: &Landing| {
            blueprint.objects.get(&landing.object).is_some_and(|object| object.id.is(kube::SECRET))
        };
        let is_shown = !landings.iter().any(is_secret);
        if found.difference(&spec.default).is_some() {
            findings.push(Finding {
                expected: is_shown.then(|| (&spec.default).into()),
                found: Some(found.into()).filter(|_| is_shown && !spec.must_be_given),
                source: spec.place().as_ref().map(ToString::to_string),
                ..Finding::of_value(&spec.key, "the default is not the one that release.toml sets")
            });
        }
    }
    findings
}

fn dry_run(
    staged: &StagedChart,
    blueprint: Option<&Blueprint>,
    release: &ReleaseId,
    values: &Value,
    arguments: &[String],
) -> Result<Check> {
    let chosen = helm_settings::namespace(arguments);
    let namespace = chosen.as_deref().unwrap_or(release.namespace);
    let cluster = Cluster::reached_with(arguments)?;
    let name = helm::release_name(release.chart);
    let render = ReleaseId { name: &name, namespace, ..*release }.render(staged, values)?;
    let defined = |kind: &str| {
        blueprint.is_some_and(|blueprint| blueprint.notes.crds.iter().any(|crd| crd.kind == kind))
    };
    let refusals = cluster.dry_run(staged.folder(), render.0, namespace, defined)?;
    Ok(Check {
        name: "cluster",
        about: format!("{cluster} accepts it in a dry run"),
        findings: refusals.into_iter().map(Finding::new).collect(),
    })
}
