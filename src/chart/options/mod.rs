//! Makes one chart of the variants that the options give.
//!
//! No rule knows of options. Each variant of the manifests is planned and resolved as if it were
//! the whole project, and its trees are then merged with those of the others:
//!
//! - where a field differs, it gets a condition on the options ([`cases`], [`trees`], [`exprs`]);
//! - where a list differs, it gets a place for each item in the order of kustomize ([`slots`]);
//! - where the default of a value differs, the templates fill in the one that is in effect ([`defaults`]).
//!
//! So with the options of a variant on, the chart renders what that variant's own chart would.

mod cases;
mod defaults;
mod exprs;
mod slots;
mod trees;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use self::cases::{Cases, Merger, each, those_with};
use super::Placement;
use super::placement::Template;
use super::template::{Definition, Expr, Merged, Printer, Tree};
use super::values::Values;
use super::variant::Variant;
use crate::config::{self, ChartOption, OptionSet, Options};
use crate::kube::{Id, Object, ObjectIdx};
use crate::project::Analysis;
use crate::support::diagnostic::{Error, Lint, Result, Severity, Warning};

pub use self::defaults::default_in;

/// The file that holds what is about the options themselves.
pub const FILE: &str = "templates/options.yaml";

/// What the variants come to.
#[derive(Default)]
pub struct Combined<'a> {
    /// Those of the plain manifests keep their positions, and the others follow.
    pub templates: Vec<Template<'a>>,
    /// For each variant, the position of each of its templates among those.
    pub positions: Vec<Vec<ObjectIdx>>,
    /// The named templates that helpers read.
    pub definitions: Vec<Definition>,
    pub merged: Merged,
    /// The table of the defaults that options change, if they change any.
    pub defaults: Option<Definition>,
    /// The conditions under which the chart does not render, each with its message.
    pub refusals: Vec<(Expr, String)>,
}

/// The plain variant comes first. The trees are taken out of the variants.
pub fn combine<'a>(
    variants: &mut [Variant<'a>],
    values: &mut Values,
    warnings: &mut Vec<Warning>,
) -> Result<Combined<'a>> {
    let Analysis { settings, sources, .. } = variants[0].analysis;
    let options = &settings.rules.options;
    let mut merger = Merger::new(options);
    let mut combined = Combined::default();
    if !options.list.is_empty() {
        combined.defaults = defaults::merge(&mut merger, options, variants, values);
        let called = merge_definitions(&mut merger, variants, called_definitions).into_iter();
        combined.merged = called.map(|one| (one.name.clone(), Arc::new(one))).collect();
    }
    combined.definitions =
        merge_definitions(&mut merger, variants, |variant| variant.definitions.clone());
    combined.merge_objects(&mut merger, options, variants)?;

    if let Some(idle) =
        sources.options().find(|&option| !merger.deciding.contains(&[option].into()))
    {
        let help = "remove it; if it only changes what another option adds, list both folders in its `add`";
        return Err(config::changes_nothing(&options[idle]).help(help));
    }
    let built: HashSet<&OptionSet> = variants.iter().map(|variant| &variant.analysis.on).collect();
    let has_unknown_parts = |set: &&OptionSet| {
        set.len() > 2 && set.iter().any(|&option| !built.contains(&(*set - &[option].into())))
    };
    if let Some(largest) = merger.deciding.iter().filter(has_unknown_parts).max() {
        warnings.push(interaction(options, largest));
    }
    for conflict in &sources.conflicts {
        let message = format!("{} cannot be on together", options.describe(conflict));
        require_off_by_default(options, conflict, values, &message)?;
        combined.refusals.push((merger.all_on(conflict), message));
    }
    Ok(combined)
}

impl<'a> Combined<'a> {
    /// The text of [`FILE`], which is empty if there is nothing to say.
    pub fn print(&self, printer: &mut Printer) -> String {
        let mut text: String = self
            .refusals
            .iter()
            .map(|(condition, message)| printer.refusal(condition, message))
            .collect();
        if let Some(Definition { name, about, tree, .. }) = &self.defaults {
            text += &printer.definition_file(name, about, tree);
        }
        text
    }

    fn merge_objects(
        &mut self,
        merger: &mut Merger,
        options: &Options,
        variants: &mut [Variant<'a>],
    ) -> Result<()> {
        let mut positions: HashMap<(Id, usize), ObjectIdx> = HashMap::new();
        let mut trees: Vec<Cases<Tree>> = Vec::new();
        let absent: Cases<Tree> =
            variants.iter().map(|variant| (&variant.analysis.on, Tree::Absent)).collect();
        for (case, variant) in variants.iter_mut().enumerate() {
            let (mut namesakes, mut indices) = (HashMap::new(), Vec::new());
            for template in &mut variant.templates {
                // An option may rename an object, or change the hash in a generated one's name.
                let written = variant.analysis.manifests.objects.get(template.object.0);
                let stable = written.map_or(template.id.clone(), Object::plain_id).stable();
                let number =
                    *namesakes.entry(stable.clone()).and_modify(|count| *count += 1).or_insert(0);
                let object = *positions.entry((stable, number)).or_insert(ObjectIdx(trees.len()));
                if object.0 == trees.len() {
                    trees.push(absent.clone());
                    self.templates.push(Template {
                        object,
                        id: template.id.clone(),
                        placement: template.placement,
                        tree: Tree::Absent,
                    });
                }
                trees[object.0][case].1 = std::mem::take(&mut template.tree);
                indices.push(object);
            }
            self.positions.push(indices);
        }
        for (template, cases) in self.templates.iter_mut().zip(trees) {
            if template.placement == Placement::InstalledOnce
                && let Some((on, _)) = cases.iter().find(|(_, tree)| *tree != cases[0].1)
            {
                return Err(options.blame(on, untemplated(&template.id)));
            }
            template.tree = merger.tree(cases);
        }
        Ok(())
    }
}

/// Merges the definitions that have one name.
fn merge_definitions(
    merger: &mut Merger,
    variants: &[Variant],
    of: impl Fn(&Variant) -> Vec<Definition>,
) -> Vec<Definition> {
    let all: Cases<Vec<Definition>> =
        variants.iter().map(|variant| (&variant.analysis.on, of(variant))).collect();
    let by_name: Cases<HashMap<&str, &Tree>> = each(&all, |definitions| {
        definitions.iter().map(|definition| (definition.name.as_str(), &definition.tree)).collect()
    });
    let mut seen = HashSet::new();
    let firsts = all
        .iter()
        .flat_map(|(_, definitions)| definitions)
        .filter(|definition| seen.insert(&definition.name));
    let merged = |first: &Definition| {
        let tree = merger.tree(those_with(&by_name, |trees| {
            trees.get(first.name.as_str()).map(|&tree| tree.clone())
        }));
        Definition { tree, ..first.clone() }
    };
    firsts.map(merged).collect()
}

fn called_definitions(variant: &Variant) -> Vec<Definition> {
    let mut called = Vec::new();
    let trees = variant.templates.iter().map(|template| &template.tree);
    for tree in trees.chain(variant.definitions.iter().map(|definition| &definition.tree)) {
        tree.visit(|expr| {
            if let Expr::Defined(definition) = expr {
                called.push(Definition::clone(definition));
            }
        });
    }
    called
}

fn untemplated(crd: &Id) -> Error {
    let help = "take that change out of the option, or let the release manage the CRD: set `crds = \"auto\"`";
    let problem = "would change, but it is in the crds/ folder, which Helm does not template";
    Error::input(format!("the CRD {} {problem}", crd.name)).help(help)
}

fn interaction(options: &Options, largest: &OptionSet) -> Warning {
    let message = format!(
        "{} do together what fewer of them do not, and have too many combinations to build, so some may not render what kustomize builds",
        options.describe(largest)
    );
    Warning::new(Lint::OptionsInteract, message)
        .severity(Severity::StopsRelease)
        .at(largest.last().and_then(|&option| options[option].key.place.clone()))
        .help("look for a field that three of them change; join those options, or make them members of one enum")
}

fn require_off_by_default(
    options: &Options,
    conflict: &OptionSet,
    values: &Values,
    message: &str,
) -> Result<()> {
    let is_on = |option: &ChartOption| {
        values.spec(&option.key.value).is_some_and(|spec| Value::from(&spec.default) == option.on())
    };
    if !conflict.iter().all(|&option| is_on(&options[option])) {
        return Ok(());
    }
    let error = Error::input(format!("{message}, but they are by default"))
        .help("let one of them start out off");
    Err(conflict.iter().fold(error, |error, &option| error.at(options[option].key.place.clone())))
}
