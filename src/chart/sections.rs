//! The sections of a chart that can be printed apart, and so at the same time.

use std::collections::BTreeSet;

use super::layout::{LARGE_OBJECTS_FOLDER, Layout, SUBCHART_FOLDER};
use super::rules::patches;
use super::{Placement, Template, schema, text_files, values_yaml};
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
    pub helpers: [BTreeSet<String>; 2],
}

impl Section<'_> {
    /// Whether it is an object other than a CRD that is worth moving to a subchart.
    pub fn is_large(&self, layout: &Layout) -> bool {
        const MIN_BYTES: usize = 8 << 10;
        let Self::Object(path, Template { id, tree, placement: Placement::Template, .. }) = self
        else {
            return false;
        };
        let mut bytes = 0;
        let objects = layout.analysis.all().flat_map(|one| one.manifests.named(&id.kind, &id.name));
        for (_, object) in objects.take(1) {
            object.root.walk(&mut |_, node| {
                bytes += node.text().len();
                true
            });
        }
        bytes >= MIN_BYTES
            && !tree.uses(&|expr| matches!(expr, Expr::Each(_)))
            && !layout.is_replaced(&format!("templates/{path}"))
    }

    pub fn print(&self, layout: &Layout) -> Result<Printed> {
        let Layout { draft, .. } = layout;
        let mut printers = layout.charts.map(Printer::new);
        let files = match self {
            Self::Documents => text_files::documents(layout)?,
            Self::Schema => vec![("values.schema.json".into(), schema::to_json(layout))],
            Self::Values => {
                vec![("values.yaml".into(), values_yaml::text(draft.values.top_level()))]
            }
            Self::Object(path, template) => object(path, template, layout, &mut printers),
        };
        Ok(Printed { files, helpers: printers.map(|printer| printer.helpers) })
    }
}

fn object(
    path: &str,
    template: &Template,
    layout: &Layout,
    [main, subchart]: &mut [Printer; 2],
) -> Vec<(String, String)> {
    let (tree, has_subchart) = (&template.tree, layout.has_subchart);
    let patched = layout
        .draft
        .values
        .standard(patches::KEY)
        .map(|_| patches::applied_to(&template.id, layout.analysis));
    let is_replaced = layout.is_replaced(&format!("{SUBCHART_FOLDER}templates/{path}"));
    let home = if has_subchart { SUBCHART_FOLDER } else { "" };
    // A subchart cannot see its parent's values, but the parent can render what it defines.
    let mut defined_in = |home: &str, name: String| {
        let about = format!(
            "Rendered by templates/{path} of the parent chart. Here, it takes less of the release Secret."
        );
        vec![
            (
                format!("{home}templates/{}", path.replacen('/', "/_", 1)),
                main.definition_file(&name, &about, tree.unconditional()),
            ),
            (format!("templates/{path}"), main.inclusion(tree, &name, patched.as_ref())),
        ]
    };
    match template.placement {
        Placement::InstalledOnce => vec![(format!("{home}{path}"), Printer::untemplated(tree))],
        Placement::Crd if has_subchart && is_replaced => {
            vec![(format!("{home}templates/{path}"), subchart.object(tree, None))]
        }
        Placement::Crd if has_subchart => defined_in(home, format!("crd.{}", template.id.name)),
        _ if layout.moves_large_objects && Section::Object(path, template).is_large(layout) => {
            defined_in(LARGE_OBJECTS_FOLDER, format!("object.{path}"))
        }
        _ => vec![(format!("templates/{path}"), main.object(tree, patched.as_ref()))],
    }
}
