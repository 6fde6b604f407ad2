//! The parts of a chart that can be printed apart, and so at the same time.

use std::collections::BTreeSet;

use super::layout::{Layout, SUBCHART, SUBCHART_FOLDER};
use super::{Definition, Placement, Template, frame, schema};
use crate::chart::template::{Expr, Printer, Tree};
use crate::support::diagnostic::Result;

#[derive(Clone, Copy)]
pub enum Piece<'a> {
    /// README.md and NOTES.txt.
    Documents,
    Schema,
    Values,
    /// With its path below `templates/`.
    Object(&'a str, &'a Template<'a>),
}

pub struct Printed {
    pub files: Vec<(String, String)>,
    /// Those that they call, of the chart and of its subchart.
    pub helpers: [BTreeSet<&'static str>; 2],
}

impl Piece<'_> {
    pub fn depends_on_subchart(&self) -> bool {
        match self {
            Self::Object(_, template) => template.placement != Placement::Template,
            other => matches!(other, Self::Schema),
        }
    }

    pub fn print(&self, layout: &Layout) -> Result<Printed> {
        let Layout { parts, draft, .. } = layout;
        let mut printers = layout.scopes.map(Printer::new);
        let files = match self {
            Self::Documents => frame::documents(parts, draft)?,
            Self::Schema => vec![(
                "values.schema.json".into(),
                schema::to_json(&draft.values, layout.has_subchart.then_some(SUBCHART)),
            )],
            Self::Values => vec![("values.yaml".into(), draft.values.to_yaml())],
            Self::Object(path, template) => {
                object(path, template, layout.has_subchart, &mut printers)
            }
        };
        Ok(Printed { files, helpers: printers.map(|printer| printer.helpers) })
    }
}

fn object(
    path: &str,
    template: &Template,
    has_subchart: bool,
    [main, subchart]: &mut [Printer; 2],
) -> Vec<(String, String)> {
    let Template { conditions, tree, .. } = template;
    let home = if has_subchart { SUBCHART_FOLDER } else { "" };
    match template.placement {
        Placement::InstalledOnce => vec![(format!("{home}{path}"), Printer::untemplated(tree))],
        Placement::Crd if has_subchart && !needs_parent_values(template) => {
            vec![(format!("{home}templates/{path}"), subchart.object(conditions, tree))]
        }
        // A subchart cannot see its parent's values, but the parent can render what it defines.
        Placement::Crd if has_subchart => {
            let defined = format!("crd.{}", template.id.name);
            let about = format!(
                "Rendered by templates/{path} of the parent chart. Here, it takes less of the release Secret."
            );
            vec![
                (
                    format!("{home}templates/{}", path.replacen('/', "/_", 1)),
                    main.definition(&defined, &about, tree),
                ),
                (
                    format!("templates/{path}"),
                    main.object(conditions, &Tree::block(Expr::Defined(defined))),
                ),
            ]
        }
        _ => vec![(
            format!("templates/{path}"),
            main.object(conditions, tree) + &definitions(main, &template.definitions),
        )],
    }
}

fn needs_parent_values(template: &Template) -> bool {
    let is_foreign = |expr: &Expr| {
        matches!(expr, Expr::Helper("name", _))
            || matches!(expr, Expr::Value(key) if ![SUBCHART, "global"].contains(&key.first()))
    };
    template.tree.uses(&is_foreign)
        || template.conditions.iter().any(|condition| condition.uses(&is_foreign))
}

pub fn definitions(printer: &mut Printer, definitions: &[Definition]) -> String {
    definitions
        .iter()
        .map(|Definition { name, about, tree }| {
            format!("\n{}", printer.definition(name, about, tree))
        })
        .collect()
}
