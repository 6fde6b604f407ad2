//! Proves the promise for a chart, with real Helm as the judge.

mod compare;
mod liveness;
mod prober;
mod values;

use serde::Serialize;
use serde_json::Value;

pub use values::{default_values, required_values};

use self::values::{original_values, set};
use crate::chart::{Blueprint, Chart, Declaration};
use crate::config::Settings;
use crate::helm::{self, Rendered, files};
use crate::kube::{Manifests, Scopes};
use crate::project::references::{Reference, References, Target};
use crate::support::diagnostic::{Error, Result};
use crate::support::files::Files;
use crate::support::parallel;
use crate::system::helm::{Helm, Staged};
use crate::yaml::Node;

/// As long as Helm allows.
const LONG_RELEASE: &str = "verify-with-a-release-name-that-is-as-long-as-allowed";
const OTHER_NAMESPACE: &str = "verify-elsewhere";

/// One way in which a chart breaks the promise.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Finding {
    pub problem: String,
    pub object: Option<String>,
    pub field: Option<String>,
    pub expected: Option<Value>,
    pub found: Option<Value>,
    /// The line of the manifests, as `FILE:LINE`.
    pub source: Option<String>,
}

impl Finding {
    fn new(problem: impl Into<String>) -> Self {
        Self { problem: problem.into(), ..Self::default() }
    }

    /// A chart that Helm cannot render is the chart's fault, not Helm's.
    fn of_failure(error: Error) -> Self {
        Self::new(error.diagnostic.message)
    }
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub about: String,
    pub findings: Vec<Finding>,
}

/// Where a chart is rendered to.
struct Release<'a> {
    chart: &'a str,
    name: &'a str,
    namespace: &'a str,
}

struct Bench<'a> {
    helm: &'a Helm,
    staged: Staged,
}

impl Bench<'_> {
    fn text(&self, release: &Release, values: &Value) -> Result<String> {
        let arguments = [
            "--namespace".into(),
            release.namespace.into(),
            "--values".into(),
            self.staged.attach_values(values)?,
        ];
        self.helm.template(release.name, &self.staged.path(), &arguments)
    }

    fn objects(&self, release: &Release, values: &Value) -> Result<Vec<Rendered>> {
        helm::objects(&self.text(release, values)?)
    }
}

/// Checks `files` against `expected`, which is what the manifests and `release.toml` give today.
/// With `cluster`, which are Helm's arguments for reaching one, it also tries a dry run there.
pub fn verify(
    helm: &Helm,
    expected: &Chart,
    files: &Files,
    cluster: Option<&[String]>,
) -> Result<Vec<Check>> {
    helm.version()?;
    let bench = Bench { helm, staged: Staged::new(files)? };
    let blueprint = expected.blueprint.as_ref();
    let values = original_values(blueprint, |_| true);
    let chart = &expected.identity.name;
    let home = expected.home_namespace();
    let at_home = Release { chart, name: "verify", namespace: home };
    let moved = Release { chart, name: LONG_RELEASE, namespace: OTHER_NAMESPACE };

    let lint = || {
        let lines =
            helm.lint(&bench.staged.path(), bench.staged.attach_values(&values)?.as_ref())?;
        // An API that the manifests use is their affair, and `build` has warned of it.
        Ok(lines
            .into_iter()
            .filter(|line| !line.contains(" is deprecated in "))
            .map(Finding::new)
            .collect())
    };
    let judge = |release: &Release| match (bench.objects(release, &values), blueprint) {
        (Err(error), _) => vec![Finding::of_failure(error)],
        (Ok(_), None) => Vec::new(),
        (Ok(rendered), Some(blueprint)) => [
            compare::findings(blueprint, release, &rendered),
            dangling(blueprint, release, rendered),
        ]
        .concat(),
    };
    let found = parallel::map([None, Some(&at_home), Some(&moved)], |release| {
        release.map_or_else(lint, |release| Ok(judge(release)))
    });
    let [of_lint, of_home, of_moved]: [Vec<Finding>; 3] =
        found.into_iter().collect::<Result<Vec<_>>>()?.try_into().unwrap_or_default();
    let mut checks =
        vec![Check { name: "lint", about: "helm lint --strict".into(), findings: of_lint }];
    let about = if blueprint.is_some() { "gives the manifests back" } else { "renders" };
    checks.push(Check {
        name: "same",
        about: format!("{about} in the namespace {home}"),
        findings: of_home,
    });
    let is_sound = checks.iter().all(|check| check.findings.is_empty());
    // What is wrong at home is wrong elsewhere too, and need not be said twice.
    let is_new = |finding: &Finding| {
        !checks[1].findings.iter().any(|old| {
            (&old.problem, &old.field) == (&finding.problem, &finding.field)
                && old.source == finding.source
        })
    };
    let findings = of_moved.into_iter().filter(is_new).collect();
    checks.push(Check {
        name: "moved",
        about: "follows into another namespace, under a 53-character release name".into(),
        findings,
    });

    if let Some(blueprint) = blueprint.filter(|_| is_sound) {
        let defaults = files::document(files, "values.yaml")?;
        let (count, dead) = liveness::check(helm, blueprint, files, &defaults, &at_home, &values)?;
        let findings = [changed_defaults(blueprint, &defaults), dead].concat();
        checks.push(Check {
            name: "values",
            about: format!(
                "each of {count} values changes the render, and each switch can be flipped"
            ),
            findings,
        });
    }
    if let Some(arguments) = cluster {
        checks.push(dry_run(&bench, blueprint, &at_home, &values, arguments)?);
    }
    Ok(checks)
}

/// A generated chart has to keep the promise. A hand-written one has made none: it may be a library
/// or need values, so only the errors of `helm lint` count, with the values that chart-testing would give it.
pub fn for_release(helm: &Helm, chart: &Chart, settings: &Settings) -> Result<Vec<Check>> {
    let Some(folder) = settings.hand_written() else {
        return verify(helm, chart, &chart.files, None);
    };
    let staged = Staged::new(&chart.files)?;
    let values = crate::project::hand_written::test_values(&folder.value)
        .map_or_else(|| staged.attach(b"{}"), Ok)?;
    let errors = helm
        .lint(&staged.path(), &values)?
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
    let changed = blueprint
        .values
        .iter()
        .filter(|(value, _)| blueprint.intent.originals.iter().any(|(key, _)| *key == value.key));
    let check = |(value, _): &(Declaration, _)| {
        let found = value.key.parts().iter().fold(defaults, |map, part| &map[part.as_str()]);
        found.difference(&value.default).map(|_| Finding {
            object: Some("values.yaml".into()),
            field: Some(value.key.to_string()),
            expected: Some((&value.default).into()),
            found: Some(found.into()).filter(|_| !value.must_be_given),
            source: value.place.as_ref().map(ToString::to_string),
            ..Finding::new("the default is not the one that release.toml sets")
        })
    };
    changed.filter_map(check).collect()
}

/// References to objects that the manifests have, and the render does not.
fn dangling(blueprint: &Blueprint, release: &Release, rendered: Vec<Rendered>) -> Vec<Finding> {
    let objects: Vec<_> = rendered.into_iter().map(|rendered| rendered.object).collect();
    let scopes = Scopes::of(&objects);
    let Ok(render) = Manifests::new(objects, Some(release.namespace.to_owned()), scopes) else {
        return Vec::new();
    };
    let references = References::find(&render);
    let existing: std::collections::HashSet<Target> =
        render.objects.iter().map(Target::of).collect();
    let gone = blueprint
        .manifests
        .objects
        .iter()
        .map(Target::of)
        .filter(|target| !existing.contains(target));
    let finding = |target: &Target, reference: &Reference| Finding {
        object: Some(render.objects[reference.from].id.to_string()),
        field: Some(reference.path.to_string()),
        ..Finding::new(format!(
            "refers to {}/{}, which the chart does not render",
            target.kind, target.name
        ))
    };
    gone.flat_map(|target| {
        references
            .to(&target)
            .iter()
            .map(|reference| finding(&target, reference))
            .collect::<Vec<_>>()
    })
    .collect()
}

fn dry_run(
    bench: &Bench,
    blueprint: Option<&Blueprint>,
    release: &Release,
    values: &Value,
    arguments: &[String],
) -> Result<Check> {
    let namespace = helm::namespace_in(arguments).unwrap_or(release.namespace);
    let cluster = crate::system::cluster::Cluster::reached_with(arguments)?;
    let name = helm::release_name(release.chart);
    let text = bench.text(&Release { name: &name, namespace, ..*release }, values)?;
    let defined = |kind: &str| {
        blueprint.is_some_and(|blueprint| blueprint.notes.crds.iter().any(|crd| crd.kind == kind))
    };
    let refusals = cluster.dry_run(&bench.staged, helm::objects(&text)?, namespace, defined)?;
    Ok(Check {
        name: "cluster",
        about: format!("{cluster} accepts it in a dry run"),
        findings: refusals.into_iter().map(Finding::new).collect(),
    })
}
