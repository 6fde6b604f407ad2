//! `kustochart preview`: renders the chart, without writing it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Outcome, Session};
use crate::chart::Chart;
use crate::check::verify;
use crate::config::Project;
use crate::helm::{self, Rendered};
use crate::kube::{self, Id, Selector};
use crate::support::diagnostic::Result;
use crate::support::text_diff;
use crate::system::helm::Helm;
use crate::system::helm_settings;
use crate::system::staged_chart::StagedChart;
use crate::yaml::Writer;

pub struct Options<'a> {
    /// KIND/NAME globs; none for all objects.
    pub only: &'a [String],
    /// Show only how the render differs from that with default values.
    pub changes: bool,
    pub show_secrets: bool,
    pub helm_arguments: &'a [String],
}

#[derive(Serialize)]
pub struct Previewed {
    objects: Vec<Shown>,
}

#[derive(Serialize)]
struct Shown {
    name: String,
    /// `None` if the given values remove it.
    object: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    #[serde(skip)]
    text: String,
}

pub fn run(project: &Project, session: &mut Session, options: &Options) -> Result<Previewed> {
    let selectors =
        options.only.iter().map(|text| Selector::parse(text, None)).collect::<Result<Vec<_>>>()?;
    let charts = session.generate_all(project)?;
    charts.iter().try_for_each(|chart| session.require_showable(chart))?;
    session.helm.version()?;
    let mut pairs = Vec::new();
    for chart in &charts {
        pairs.extend(render(&session.helm, chart, options)?);
    }
    if let Some(unmatched) =
        selectors.iter().find(|selector| !pairs.iter().any(|(id, _)| selector.matches(id, None)))
    {
        return Err(unmatched.unmatched("rendered object", pairs.iter().map(|(id, _)| id)));
    }
    pairs.retain(|(id, _)| {
        selectors.is_empty() || selectors.iter().any(|selector| selector.matches(id, None))
    });
    Ok(Previewed {
        objects: pairs.into_iter().filter_map(|(id, sides)| show(&id, sides, options)).collect(),
    })
}

/// Each object with default values, if the changes are wanted, and with the given ones.
fn render(
    helm: &Helm,
    chart: &Chart,
    options: &Options,
) -> Result<BTreeMap<Id, [Option<Rendered>; 2]>> {
    let staged = StagedChart::new(helm, &chart.files)?;
    let release = helm::release_name(&chart.identity.name);
    let chosen = helm_settings::namespace(options.helm_arguments);
    let namespace =
        [format!("--namespace={}", chosen.as_deref().unwrap_or(chart.home_namespace()))];

    let mut pairs: BTreeMap<Id, [Option<Rendered>; 2]> = BTreeMap::new();
    let mut add = |side: usize, objects: Vec<Rendered>| {
        for rendered in objects {
            let sides = pairs.entry(rendered.object.id.clone()).or_default();
            sides[side] = Some(rendered);
        }
    };
    if options.changes {
        // A chart with required values has no render without them, so those of the manifests stand in.
        let stand_ins = verify::required_values(chart.blueprint.as_ref());
        add(0, staged.objects(&release, &stand_ins, &namespace)?);
    }
    add(1, staged.objects(&release, &json!({}), &[&namespace, options.helm_arguments].concat())?);
    Ok(pairs)
}

fn show(id: &Id, [old, new]: [Option<Rendered>; 2], options: &Options) -> Option<Shown> {
    let name = format!("{}/{}", id.kind, id.name);
    let is_masked = id.is(kube::SECRET) && !options.show_secrets;
    let old_root = old.as_ref().map(|old| &old.object.root);
    let root = |side: &Option<Rendered>| {
        side.as_ref().map(|side| {
            if is_masked {
                kube::secrets::masked(&side.object.root, old_root)
            } else {
                side.object.root.clone()
            }
        })
    };
    let [before, after] = [root(&old), root(&new)];
    let object = after.as_ref().map(Value::from);
    if !options.changes {
        let new = new?;
        let text = if is_masked {
            format!("# Source: {}\n{}", new.file, Writer::document(&after?))
        } else {
            new.text
        };
        return Some(Shown { name, object, diff: None, text: format!("---\n{text}") });
    }
    let diff = text_diff::unified(
        &name,
        before.as_ref().map(Writer::document),
        after.as_ref().map(Writer::document),
    )?;
    Some(Shown { name, object, diff: Some(diff.clone()), text: diff })
}

impl Outcome for Previewed {
    fn text(&self) -> String {
        self.objects.iter().map(|shown| shown.text.as_str()).collect()
    }
}
