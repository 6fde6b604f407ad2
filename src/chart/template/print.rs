//! Prints a marked tree as a Go template.

use std::collections::BTreeSet;

use super::text::Part;
use super::{Entry, Expr, Layout, Text, Tree};
use crate::helm::Key;
use crate::support::limits;
use crate::yaml::Writer;

/// The chart that a template is printed for.
#[derive(Debug, Clone, Copy)]
pub struct Scope<'a> {
    /// What the names of its helpers start with.
    pub prefix: &'a str,
    /// For a subchart, its name: it sees the values below that key as its own.
    pub subchart: Option<&'a str>,
}

pub struct Printer<'a> {
    scope: Scope<'a>,
    yaml: Writer,
    is_rendered: bool,
    /// Within `with`, the dot is no longer the top-level context.
    dot_is_bound: bool,
    /// The helpers that the printed templates call.
    pub helpers: BTreeSet<&'static str>,
}

impl<'a> Printer<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        Self {
            scope,
            yaml: Writer::default(),
            is_rendered: true,
            dot_is_bound: false,
            helpers: BTreeSet::new(),
        }
    }

    /// The template of an object that is there if all the conditions hold.
    pub fn object(&mut self, conditions: &[Expr], tree: &Tree) -> String {
        let opened = self.open_conditions(conditions, 0);
        self.children(tree, 0, false);
        self.close(usize::from(opened), 0);
        self.yaml.out.shrink_to_fit();
        std::mem::take(&mut self.yaml.out)
    }

    /// A named template, for [`Expr::Defined`].
    pub fn definition(&mut self, name: &str, about: &str, tree: &Tree) -> String {
        let about = about.replace("*/", "* /");
        format!(
            "{{{{- /* {about} */}}}}\n{{{{- define {} }}}}\n{}{{{{- end }}}}\n",
            self.full_name(name),
            self.object(&[], tree)
        )
    }

    /// The code of an expression that calls no helper, for the templates that are text.
    pub fn code_of(expr: &Expr) -> String {
        Self::new(Scope { prefix: "", subchart: None }).argument(expr)
    }

    /// A tree with no marks, for a file that Helm does not render.
    pub fn untemplated(tree: &Tree) -> String {
        let mut printer =
            Self { is_rendered: false, ..Self::new(Scope { prefix: "", subchart: None }) };
        printer.object(&[], tree)
    }

    fn children(&mut self, tree: &Tree, indent: usize, mut on_open_line: bool) {
        match tree {
            Tree::Literal(node) => self.literally(|yaml| yaml.children(node, indent, on_open_line)),
            Tree::Map(entries) | Tree::List(entries) => {
                for entry in entries {
                    self.entry(entry, indent, std::mem::take(&mut on_open_line));
                }
            }
            Tree::Computed(expr, _) => {
                let code = self.code(expr);
                self.yaml.out.push_str(&format!("{{{{ {code} }}}}\n"));
            }
            Tree::Text(text) => self.text(text, indent),
        }
    }

    fn entry(&mut self, entry: &Entry, indent: usize, on_open_line: bool) {
        if entry.conditions.iter().chain(&entry.binding).any(|expr| expr.truth() == Some(false)) {
            return;
        }
        let was_bound = self.dot_is_bound;
        let mut opened = usize::from(self.open_conditions(&entry.conditions, indent));
        if let Some(binding) = &entry.binding {
            let code = format!("with {}", self.code(binding));
            self.line(&code, indent);
            self.dot_is_bound = true;
            opened += 1;
        }
        if let Tree::Computed(expr, Layout::Splice) = &entry.tree {
            self.indented(expr, indent);
        } else {
            self.yaml.indent(if on_open_line { 0 } else { indent });
            match &entry.key {
                Some(key) => self.literally(|yaml| yaml.key(key, indent)),
                None => self.yaml.out.push('-'),
            }
            self.value(&entry.tree, indent, entry.key.is_none());
        }
        self.dot_is_bound = was_bound;
        self.close(opened, indent);
    }

    /// Prints what follows `key:` or `-`.
    fn value(&mut self, tree: &Tree, indent: usize, is_item: bool) {
        match tree {
            Tree::Literal(node) if is_item => self.literally(|yaml| yaml.item(node, indent)),
            Tree::Literal(node) => self.literally(|yaml| {
                // A schema prints about as long as it was written, and growing to that would copy it many times.
                yaml.out.reserve((node.extent() * 9 / 8).min(limits::CHART.0 / 16));
                yaml.value(node, indent)
            }),
            Tree::Map(entries) if entries.is_empty() => self.yaml.out.push_str(" {}\n"),
            Tree::List(entries) if entries.is_empty() => self.yaml.out.push_str(" []\n"),
            Tree::Map(entries) | Tree::List(entries) => {
                let on_open_line = is_item && starts_with_text(&entries[0]);
                self.yaml.out.push(if on_open_line { ' ' } else { '\n' });
                self.children(tree, indent + 2, on_open_line);
            }
            Tree::Text(text) => self.text(text, indent),
            Tree::Computed(expr, Layout::Inline) => self.inline(expr),
            Tree::Computed(expr, _) => {
                self.yaml.out.push('\n');
                self.indented(expr, indent + 2);
            }
        }
    }

    fn inline(&mut self, expr: &Expr) {
        let code = self.code(expr);
        self.yaml.out.push_str(&format!(" {{{{ {code} }}}}\n"));
    }

    fn indented(&mut self, expr: &Expr, indent: usize) {
        let code = format!("{} | nindent {indent}", self.code(expr));
        self.line(&code, indent);
    }

    fn text(&mut self, text: &Text, indent: usize) {
        let parts = text.parts();
        match parts.as_slice() {
            [Part::Computed(piece)] if piece.is_name => {
                self.inline(&piece.expr.clone().pipe("quote"))
            }
            _ if text.pieces().all(|piece| piece.is_name) => self.text_with_names(&parts, indent),
            _ => self.inline(&text.to_expr().through("json")),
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

    fn open_conditions(&mut self, conditions: &[Expr], indent: usize) -> bool {
        let open: Vec<Expr> = conditions
            .iter()
            .filter(|condition| condition.truth() != Some(true))
            .cloned()
            .collect();
        let code = match open.as_slice() {
            [] => return false,
            [only] => self.code(only),
            several => self.code(&Expr::Call("and", several.to_vec())),
        };
        self.line(&format!("if {code}"), indent);
        true
    }

    fn close(&mut self, blocks: usize, indent: usize) {
        (0..blocks).for_each(|_| self.line("end", indent));
    }

    /// An action on a line of its own, which leaves no trace in the output.
    fn line(&mut self, code: &str, indent: usize) {
        self.yaml.indent(indent);
        self.yaml.out.extend(["{{- ", code, " }}\n"]);
    }

    fn code(&mut self, expr: &Expr) -> String {
        let root = if self.dot_is_bound { "$" } else { "" };
        match expr {
            Expr::Root => "$".to_owned(),
            Expr::Bound => ".".to_owned(),
            Expr::Context(field) => format!("{root}.{field}"),
            Expr::Value(key) => self.value_code(root, key),
            Expr::Str(text) => quoted(text),
            Expr::Constant(value) => constant(value),
            Expr::Call(function, arguments) => arguments
                .iter()
                .fold(function.to_string(), |code, argument| code + " " + &self.argument(argument)),
            Expr::Pipe(input, function) => format!("{} | {function}", self.code(input)),
            Expr::Helper(name, argument) => {
                self.helpers.insert(name);
                format!("include {} {}", self.full_name(name), self.argument(argument))
            }
            Expr::Defined(name) => format!("include {} $", self.full_name(name)),
        }
    }

    fn full_name(&self, name: &str) -> String {
        quoted(&format!("{}.{name}", self.scope.prefix))
    }

    fn argument(&mut self, expr: &Expr) -> String {
        let code = self.code(expr);
        if code.contains(' ') && !matches!(expr, Expr::Str(_)) { format!("({code})") } else { code }
    }

    fn value_code(&self, root: &str, key: &Key) -> String {
        let parts = &key.parts()[usize::from(self.scope.subchart == Some(key.first()))..];
        let is_identifier = |part: &String| {
            part.starts_with(|c: char| c.is_ascii_lowercase())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        match parts.iter().all(is_identifier) {
            true => format!("{root}.Values.{}", parts.join(".")),
            false => parts
                .iter()
                .fold(format!("index {root}.Values"), |code, part| code + " " + &quoted(part)),
        }
    }
}

fn has_action(text: &str) -> bool {
    memchr::memchr_iter(b'{', text.as_bytes()).any(|at| text[at + 1..].starts_with('{'))
}

fn starts_with_text(entry: &Entry) -> bool {
    entry.is_unconditional() && !matches!(entry.tree, Tree::Computed(_, Layout::Splice))
}

fn constant(value: &serde_json::Value) -> String {
    use serde_json::Value;
    let argument = |value: &Value| {
        if value.is_array() || value.is_object() {
            format!("({})", constant(value))
        } else {
            constant(value)
        }
    };
    match value {
        Value::Null => "nil".to_owned(),
        Value::Array(items) => {
            items.iter().fold("list".to_owned(), |code, item| code + " " + &argument(item))
        }
        Value::Object(map) => map.iter().fold("dict".to_owned(), |code, (key, value)| {
            format!("{code} {} {}", quoted(key), argument(value))
        }),
        scalar => scalar.to_string(),
    }
}

/// A Go string literal. JSON's escapes are a subset of Go's.
fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// Makes text come out of the template engine as it went in.
pub fn escape(mut text: &str) -> String {
    const MAX_QUOTED: usize = 400;
    let mut escaped = String::with_capacity(text.len());
    while let Some(start) = text.find("{{") {
        escaped.push_str(&text[..start]);
        text = &text[start..];
        // Quoting a whole `{{ … }}` keeps it readable, but a raw string cannot hold everything.
        let quotable =
            text.bytes().take(MAX_QUOTED).take_while(|byte| !b"`\r\n".contains(byte)).count();
        match text.as_bytes()[..quotable].windows(2).position(|pair| pair == b"}}") {
            Some(end) => {
                escaped.extend(["{{`", &text[..end + 2], "`}}"]);
                text = &text[end + 2..];
            }
            None => {
                escaped.push_str("{{ \"{{\" }}");
                text = &text[2..];
            }
        }
    }
    escaped + text
}
