//! Strings with computed parts.

use std::ops::Range;

use super::Expr;
use crate::helm::Key;

#[derive(Debug, Clone)]
pub struct Text {
    written: String,
    /// In order, and apart.
    computed: Vec<(Range<usize>, Piece)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Piece {
    /// Gives a string.
    pub expr: Expr,
    /// Whether that is a Kubernetes name, which needs no escaping within a YAML string.
    pub is_name: bool,
    /// What stands for it in a default in values.yaml.
    pub placeholder: String,
}

pub enum Part<'a> {
    Written(&'a str),
    Computed(&'a Piece),
}

impl Piece {
    pub fn release_namespace() -> Self {
        Self::release("Release.Namespace")
    }

    /// A name that Helm gives the release.
    pub fn release(field: &'static str) -> Self {
        Self {
            expr: Expr::Context(field),
            is_name: true,
            placeholder: format!("{{{{ .{field} }}}}"),
        }
    }

    /// A value that holds a name.
    pub fn name(key: &Key) -> Self {
        Self { is_name: true, ..Self::derived(key, Expr::Value(key.clone())) }
    }

    /// Any text that is made from a value.
    pub fn derived(key: &Key, expr: Expr) -> Self {
        Self { expr, is_name: false, placeholder: format!("{{{{ .Values.{key} }}}}") }
    }
}

impl Text {
    pub fn new(written: &str) -> Self {
        Self { written: written.to_owned(), computed: Vec::new() }
    }

    /// A string that is computed as a whole.
    pub fn of(piece: Piece) -> Self {
        Self { written: String::new(), computed: vec![(0..0, piece)] }
    }

    /// Whether none of the range is computed yet.
    pub fn is_written(&self, range: &Range<usize>) -> bool {
        let is_taken = self
            .computed
            .get(self.position_of(range))
            .is_some_and(|(taken, _)| taken.start < range.end || taken == range);
        !is_taken && self.written.get(range.clone()).is_some()
    }

    fn position_of(&self, range: &Range<usize>) -> usize {
        self.computed.partition_point(|(taken, _)| taken.end <= range.start && taken != range)
    }

    /// False if some of the range is computed already.
    pub fn compute(&mut self, range: Range<usize>, piece: Piece) -> bool {
        let is_free = self.is_written(&range);
        if is_free {
            self.computed.insert(self.position_of(&range), (range, piece));
        }
        is_free
    }

    /// Copies a range out, and moves the pieces within it along. `None` if one straddles its edge.
    pub fn take(&mut self, range: Range<usize>) -> Option<Self> {
        let inside = self
            .computed
            .extract_if(.., |(taken, _)| range.start <= taken.start && taken.end <= range.end);
        let computed = inside
            .map(|(taken, piece)| (taken.start - range.start..taken.end - range.start, piece))
            .collect();
        self.is_written(&range).then(|| Self { written: self.written[range].to_owned(), computed })
    }

    pub fn append(&mut self, suffix: &str) {
        self.written.push_str(suffix);
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.computed.iter().map(|(_, piece)| piece)
    }

    pub fn parts(&self) -> Vec<Part<'_>> {
        let mut parts = Vec::new();
        let mut done = 0;
        for (range, piece) in &self.computed {
            parts.extend([Part::Written(&self.written[done..range.start]), Part::Computed(piece)]);
            done = range.end;
        }
        parts.push(Part::Written(&self.written[done..]));
        parts.retain(|part| !matches!(part, Part::Written("")));
        parts
    }

    /// The whole string as one expression.
    pub fn to_expr(&self) -> Expr {
        let part = |part: &Part| match part {
            Part::Written(text) => Expr::str(text),
            Part::Computed(piece) => piece.expr.clone(),
        };
        match self.parts().as_slice() {
            [only] => part(only),
            several => Expr::Call("print", several.iter().map(part).collect()),
        }
    }
}
