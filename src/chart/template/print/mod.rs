//! Prints a tree as a Go template.

mod code;
mod object;
mod tidy;
mod wrap;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::chart::template::escape::{escape, has_action, quoted};
use crate::chart::template::text::Part;
use crate::chart::template::{
    Collection, Definition, Escaping, Expr, ON_CLUSTER, Quoting, Text, Tree, WhenEmpty,
};
use crate::chart::values::Values;
use crate::helm::Key;
use crate::support::limits;
use crate::yaml::Writer;

/// The chart that a template is printed for.
#[derive(Debug, Clone, Copy, Default)]
pub struct TargetChart<'a> {
    /// The names of the chart's helpers start with this.
    pub prefix: &'a str,
    /// A subchart sees the values below its name as its own.
    pub subchart: Option<&'a str>,
    pub merged: Option<&'a Merged>,
    pub values: Option<&'a Values>,
}

/// A tree calls one variant's version of a definition. These hold for all, and are printed in its place.
pub type Merged = HashMap<String, Arc<Definition>>;

pub struct Printer<'a> {
    chart: TargetChart<'a>,
    yaml: Writer,
    /// Whether Helm renders the file, so that literal braces need escaping.
    is_rendered: bool,
    /// What [`Expr::Bound`] is printed as. Without this, it is the dot of an enclosing `with`.
    bound: Option<Expr>,
    /// Within `with`, the dot is no longer the top-level context.
    is_within_with: bool,
    /// Within `range`, the same holds.
    is_within_range: bool,
    /// The groups of values that the current template has bound, each with its variable.
    bindings: Vec<(Key, String)>,
    /// The definitions that the current file calls.
    definitions: Vec<Arc<Definition>>,
    /// The helpers that the printed templates call, and each argument that they pass as HELPER.ARGUMENT.
    pub helpers: BTreeSet<String>,
}

/// Where an entry starts.
#[derive(Clone, Copy)]
struct Slot<'k> {
    /// An item of a list has no key.
    key: Option<&'k str>,
    indent: usize,
    /// Whether the entry continues the line of its list's dash.
    is_on_open_line: bool,
}

impl<'a> Printer<'a> {
    pub fn new(chart: TargetChart<'a>) -> Self {
        Self {
            chart,
            yaml: Writer::default(),
            is_rendered: true,
            bound: None,
            is_within_with: false,
            is_within_range: false,
            bindings: Vec::new(),
            definitions: Vec::new(),
            helpers: BTreeSet::new(),
        }
    }

    /// A named template, followed by the definitions that it calls.
    pub fn definition_file(&mut self, name: &str, about: &str, tree: &Tree) -> String {
        self.definition(name, about, tree);
        self.finish()
    }

    /// The code that stops a render with a message while a condition holds.
    pub fn refusal(&mut self, condition: &Expr, message: &str) -> String {
        self.restore_groups();
        self.within_if(condition, 0, |printer| {
            printer.line(&format!("fail {}", quoted(message)), 0)
        });
        self.finish()
    }

    /// The YAML of a tree that computes nothing, for a file that Helm does not render.
    pub fn untemplated(tree: &Tree) -> String {
        let mut printer = Self { is_rendered: false, ..Self::new(TargetChart::default()) };
        // `helm show crds` joins the files as they are.
        printer.yaml.out.push_str("---\n");
        printer.children(tree, 0, false);
        printer.finish()
    }

    fn finish(&mut self) -> String {
        // Printing a definition may add more of them.
        let mut printed = 0;
        while let Some(next) = self.definitions.get(printed).cloned() {
            self.yaml.out.push('\n');
            self.definition(&next.name, &next.about, &next.tree);
            printed += 1;
        }
        self.definitions.clear();
        wrap::long_lines(&std::mem::take(&mut self.yaml.out))
    }

    fn definition(&mut self, name: &str, about: &str, tree: &Tree) {
        self.line(&format!("/* {} */", about.replace("*/", "* /")), 0);
        self.line(&format!("define {}", self.full_name(name)), 0);
        self.children(tree, 0, false);
        self.line("end", 0);
    }

    /// Prints the entries of a map, or the items of a list.
    fn children(&mut self, tree: &Tree, indent: usize, is_on_open_line: bool) {
        let first = Slot { key: None, indent, is_on_open_line };
        match tree {
            Tree::Absent => {}
            Tree::Literal(node) => {
                self.literally(|yaml| yaml.children(node, indent, is_on_open_line))
            }
            Tree::Map(entries) => {
                self.entries(entries.iter().map(|(key, tree)| (key.as_deref(), tree)), first)
            }
            Tree::List(items) => self.entries(items.iter().map(|item| (None, item)), first),
            Tree::OnlyWhen(condition, tree) => {
                self.within_if(condition, indent, |printer| printer.children(tree, indent, false))
            }
            computed => self.children(&Tree::Map(computed.clone().into_entries()), indent, false),
        }
    }

    /// Neighbours that have the same condition share one `if`. `first` is where the first of them starts.
    fn entries<'t>(
        &mut self,
        entries: impl Iterator<Item = (Option<&'t str>, &'t Tree<'t>)>,
        first: Slot,
    ) {
        let Slot { indent, mut is_on_open_line, .. } = first;
        let entries: Vec<_> = entries
            .filter(|(key, tree)| !tree.is_absent() && (indent > 0 || *key != Some(ON_CLUSTER)))
            .map(|(key, tree)| (tree.outer_condition(), key, tree.unconditional()))
            .collect();
        let mut print = |printer: &mut Self, alike: &[(Expr, Option<&str>, &Tree)]| {
            for &(_, key, tree) in alike {
                let is_on_open_line = std::mem::take(&mut is_on_open_line);
                printer.entry(Slot { key, indent, is_on_open_line }, tree);
            }
        };
        let mut runs = entries.chunk_by(|a, b| a.0 == b.0).peekable();
        while let Some(alike) = runs.next() {
            let condition = &alike[0].0;
            let opposite = runs.next_if(|next| next[0].0 == condition.clone().negated());
            self.within_if(condition, indent, |printer| {
                print(printer, alike);
                if let Some(opposite) = opposite {
                    printer.line("else", indent);
                    print(printer, opposite);
                }
            });
        }
    }

    fn entry(&mut self, slot: Slot, tree: &Tree) {
        let Slot { indent, .. } = slot;
        match tree {
            Tree::Absent => {}
            Tree::OnlyWhen(condition, tree) => {
                self.within_if(condition, indent, |printer| printer.entry(slot, tree))
            }
            Tree::Choice { when, then, otherwise } => self.within_if(when, indent, |printer| {
                printer.entry(slot, then);
                let mut rest = &**otherwise;
                while let Tree::Choice { when, then, otherwise } = rest {
                    printer.otherwise(when, indent);
                    printer.entry(slot, then);
                    rest = otherwise;
                }
                printer.otherwise(&rest.outer_condition(), indent);
                printer.entry(slot, rest.unconditional());
            }),
            Tree::Splice(computed) => self.collection(computed, None, indent),
            Tree::Collection(computed) => self.collection(computed, Some(slot), indent),
            Tree::Literal(node) if slot.key.is_none() => {
                self.head(slot);
                self.literally(|yaml| yaml.item(node, indent));
            }
            Tree::Literal(node) => {
                self.head(slot);
                // A schema prints about as long as it was written, and growing to that would copy it many times.
                self.yaml.out.reserve((node.extent() * 9 / 8).min(limits::CHART.0 / 16));
                self.literally(|yaml| yaml.value(node, indent));
            }
            Tree::Map(entries) => {
                self.nested(slot, tree, entries.iter().map(|(_, tree)| tree), "{}")
            }
            Tree::List(items) => self.nested(slot, tree, items.iter(), "[]"),
            Tree::Text(text) => {
                self.head(slot);
                self.text(text, indent);
            }
            Tree::Scalar(expr, quoting) => {
                self.head(slot);
                self.scalar(expr.clone(), *quoting);
            }
        }
    }

    /// Prints `key:` or `-`.
    fn head(&mut self, Slot { key, indent, is_on_open_line }: Slot) {
        self.yaml.indent(if is_on_open_line { 0 } else { indent });
        match key {
            Some(key) => self.literally(|yaml| yaml.key(key, indent)),
            None => self.yaml.out.push('-'),
        }
    }

    fn nested<'t>(
        &mut self,
        slot: Slot,
        tree: &Tree,
        mut children: impl Iterator<Item = &'t Tree<'t>>,
        empty: &str,
    ) {
        self.head(slot);
        let Some(first) = children.find(|child| !child.is_absent()) else {
            return self.yaml.out.extend([" ", empty, "\n"]);
        };
        let is_on_open_line = slot.key.is_none() && starts_with_text(first);
        self.yaml.out.push(if is_on_open_line { ' ' } else { '\n' });
        self.children(tree, slot.indent + 2, is_on_open_line);
    }

    /// A splice has no slot of its own.
    fn collection(&mut self, computed: &Collection, slot: Option<Slot>, indent: usize) {
        match computed.when_empty {
            WhenEmpty::LeftOut if computed.content.truth() == Some(false) => return,
            WhenEmpty::LeftOut => {
                let code = format!("with {}", self.code(&computed.content));
                self.line(&code, indent);
                self.is_within_with = true;
            }
            WhenEmpty::Printed => self.bound = Some(computed.content.clone()),
        }
        if let Some(slot) = slot {
            self.head(slot);
            self.yaml.out.push('\n');
        }
        let inner = if slot.is_some() { indent + 2 } else { indent };
        let code = format!("{} | nindent {inner}", self.code(&computed.yaml));
        self.line(&code, inner);
        self.bound = None;
        if std::mem::take(&mut self.is_within_with) {
            self.line("end", indent);
        }
    }

    fn scalar(&mut self, expr: Expr, quoting: Quoting) {
        let code = self.code(&match quoting {
            Quoting::Plain => expr,
            Quoting::Integer => expr.pipe("int64"),
            Quoting::Quoted => expr.pipe("quote"),
            Quoting::Json => expr.through("json"),
        });
        self.yaml.out.push_str(&format!(" {{{{ {code} }}}}\n"));
    }

    fn text(&mut self, text: &Text, indent: usize) {
        match text.only_piece() {
            Some(piece) if piece.escaping != Escaping::Json => {
                self.scalar(piece.expr.clone(), Quoting::Quoted)
            }
            _ if text.pieces().all(|piece| piece.escaping == Escaping::None) => {
                self.text_with_names(&text.parts(), indent)
            }
            _ => self.scalar(text.to_expr(), Quoting::Json),
        }
    }

    /// Lets the YAML writer style the string with a stand-in for each name, then puts the names in.
    fn text_with_names(&mut self, parts: &[Part], indent: usize) {
        let is_unused = |c: &char| {
            !parts.iter().any(|part| matches!(part, Part::Written(text) if text.contains(*c)))
        };
        let stand_in = ('\u{f0000}'..=char::MAX)
            .chain('\u{3400}'..'\u{d000}')
            .find(is_unused)
            .unwrap_or('\u{e000}');
        let mut sample = String::new();
        let mut names = Vec::new();
        for part in parts {
            match part {
                Part::Written(text) => sample.push_str(text),
                Part::Computed(piece) => {
                    sample.push(stand_in);
                    names.push(self.code(&piece.expr));
                }
            }
        }
        let mut styled = Writer::default();
        styled.string(&sample, indent, false);
        let mut names = names.into_iter();
        for part in styled.out.split(stand_in) {
            self.yaml.out.push_str(&escape(part));
            if let Some(name) = names.next() {
                // A brace just before the action would make three in a row.
                if self.yaml.out.ends_with('{') {
                    self.yaml.out.pop();
                    self.yaml.out.push_str("{{ \"{\" }}");
                }
                self.yaml.out.push_str(&format!("{{{{ {name} }}}}"));
            }
        }
    }

    fn literally(&mut self, write: impl FnOnce(&mut Writer)) {
        let start = self.yaml.out.len();
        write(&mut self.yaml);
        if self.is_rendered && has_action(&self.yaml.out[start..]) {
            let written = self.yaml.out.split_off(start);
            self.yaml.out.push_str(&escape(&written));
        }
    }

    fn within_if(&mut self, condition: &Expr, indent: usize, print: impl FnOnce(&mut Self)) {
        if condition.truth() == Some(true) {
            return print(self);
        }
        let code = format!("if {}", self.code(condition));
        self.line(&code, indent);
        print(self);
        self.line("end", indent);
    }

    /// Prints `else`, with a condition unless that always holds.
    fn otherwise(&mut self, condition: &Expr, indent: usize) {
        let code = match condition.truth() {
            Some(true) => "else".to_owned(),
            _ => format!("else if {}", self.code(condition)),
        };
        self.line(&code, indent);
    }

    /// Prints an action on a line of its own, which leaves no trace in the output.
    fn line(&mut self, code: &str, indent: usize) {
        self.yaml.indent(indent);
        // A comment has to end right at the braces.
        self.yaml.out.extend(["{{- ", code, if code.starts_with("/*") { "}}\n" } else { " }}\n" }]);
    }
}

/// Whether an entry starts with its key, and not with a line of code.
fn starts_with_text(tree: &Tree) -> bool {
    match tree {
        Tree::OnlyWhen(..) | Tree::Choice { .. } | Tree::Splice(_) => false,
        Tree::Collection(computed) => computed.when_empty == WhenEmpty::Printed,
        _ => true,
    }
}
