//! The sections of a chart that can be printed apart, and so at the same time.

use std::collections::BTreeSet;

use super::layout::{Layout, SUBCHART, SUBCHART_FOLDER};
use super::{Placement, Template, schema, text_files};
use crate::chart::template::{Expr, Printer};
use crate::support::diagnostic::Result;

#[derive(Clone, Copy)]
pub enum Section<'a> {
    /// README.md and NOTES.txt.
    Documents,
    Schema,
    Values,
    /// The text is the path of the object's file below `templates/`.
    Object(&'a str, &'a Template<'a>),
}

pub struct Printed {
    pub files: Vec<(String, String)>,
    /// The helpers that the files call: first of the chart, and then of its subchart.
    pub helpers: [BTreeSet<&'static str>; 2],
}

impl Section<'_> {
    pub fn depends_on_subchart(&self) -> bool {
        match self {
            Self::Object(_, template) => template.placement != Placement::Template,
            other => matches!(other, Self::Schema),
        }
    }

    pub fn print(&self, layout: &Layout) -> Result<Printed> {
        let Layout { draft, .. } = layout;
        let mut printers = layout.charts.map(Printer::new);
        let files = match self {
            Self::Documents => text_files::documents(layout)?,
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
    let tree = &template.tree;
    let home = if has_subchart { SUBCHART_FOLDER } else { "" };
    match template.placement {
        Placement::InstalledOnce => vec![(format!("{home}{path}"), Printer::untemplated(tree))],
        Placement::Crd if has_subchart && !needs_parent_values(template) => {
            vec![(format!("{home}templates/{path}"), subchart.file(tree))]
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
                    main.definition_file(&defined, &about, tree.unconditional()),
                ),
                (format!("templates/{path}"), main.inclusion(&tree.presence(), &defined)),
            ]
        }
        _ => vec![(format!("templates/{path}"), main.file(tree))],
    }
}

fn needs_parent_values(template: &Template) -> bool {
    template.tree.uses(
        &|expr| matches!(expr, Expr::Value(key) if ![SUBCHART, "global"].contains(&key.first())),
    )
}
