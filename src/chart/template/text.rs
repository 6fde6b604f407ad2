//! Strings with computed parts.

use std::ops::Range;

use super::Expr;
use crate::helm::Key;

#[derive(Debug, Clone)]
pub struct Text {
    /// The string as the manifests have it. All ranges count in this.
    written: String,
    /// The ranges are in order, and do not overlap.
    computed: Vec<(Range<usize>, Piece)>,
}

/// A computed part of a string.
#[derive(Debug, Clone, PartialEq)]
pub struct Piece<V = Key> {
    /// The expression gives a string.
    pub expr: Expr<V>,
    pub escaping: Escaping,
    /// This text stands for the piece within a default in values.yaml.
    pub placeholder: String,
}

/// What it takes to put a piece into YAML safely.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Escaping {
    /// A Kubernetes name is safe within any string.
    None,
    /// Plain ASCII, such as an image reference, only needs quotes.
    Quotes,
    /// Any other text is written as JSON.
    Json,
}

#[derive(PartialEq)]
pub enum Part<'a> {
    Written(&'a str),
    Computed(&'a Piece),
}

impl<V> Piece<V> {
    pub fn release_namespace() -> Self {
        Self::release("Release.Namespace")
    }

    /// A name that Helm gives the release.
    pub fn release(field: &'static str) -> Self {
        let placeholder = format!("{{{{ .{field} }}}}");
        Self { expr: Expr::Context(field), escaping: Escaping::None, placeholder }
    }

    /// A piece that stands in a default as the text that it gives by default. So that default
    /// reads as the manifests do, and an installer's copy of it follows too.
    pub fn verbatim(written: &str, expr: Expr<V>) -> Self {
        Self { expr, escaping: Escaping::None, placeholder: written.to_owned() }
    }

    pub fn is_verbatim(&self) -> bool {
        !self.placeholder.starts_with("{{")
    }

    /// A piece that is made from the value with a key.
    pub fn of_value(key: &Key, expr: Expr<V>, escaping: Escaping) -> Self {
        Self { expr, escaping, placeholder: format!("{{{{ .Values.{key} }}}}") }
    }
}

/// What was written in the place of a piece is no difference.
impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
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

    pub fn written(&self) -> &str {
        &self.written
    }

    fn position_of(&self, range: &Range<usize>) -> usize {
        self.computed.partition_point(|(taken, _)| taken.end <= range.start && taken != range)
    }

    /// The first piece that computes any of a range.
    pub fn piece_in(&self, range: &Range<usize>) -> Option<&Piece> {
        let (taken, piece) = self.computed.get(self.position_of(range))?;
        (taken.start < range.end || taken == range).then_some(piece)
    }

    /// What was written for a piece that lies partly within a range, and partly outside.
    pub fn piece_across(&self, range: &Range<usize>) -> Option<&str> {
        let (taken, _) = self.computed.iter().find(|(taken, _)| crosses(taken, range))?;
        Some(&self.written[taken.clone()])
    }

    /// Turns the verbatim pieces that a range would cut in two back into what was written.
    pub fn make_room_for(&mut self, range: &Range<usize>) {
        self.computed.retain(|(taken, piece)| !(piece.is_verbatim() && crosses(taken, range)));
    }

    /// Puts a piece in the place of a range, and of any pieces that reach into it.
    pub fn compute(&mut self, range: Range<usize>, piece: Piece) {
        let position = self.position_of(&range);
        while self.piece_in(&range).is_some() {
            self.computed.remove(position);
        }
        self.computed.insert(position, (range, piece));
    }

    /// Copies a range, with the pieces that lie wholly within it.
    pub fn slice(&self, range: &Range<usize>) -> Self {
        let inside = (self.computed.iter())
            .filter(|(taken, _)| range.start <= taken.start && taken.end <= range.end)
            .map(|(taken, piece)| {
                (taken.start - range.start..taken.end - range.start, piece.clone())
            });
        let written = self.written.get(range.clone()).unwrap_or_default().to_owned();
        Self { written, computed: inside.collect() }
    }

    /// Turns the pieces that fail a test back into what was written.
    pub fn retain(&mut self, test: impl Fn(&Piece) -> bool) {
        self.computed.retain(|(_, piece)| test(piece));
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.computed.iter().map(|(_, piece)| piece)
    }

    /// The piece that computes the whole string, if one does.
    pub fn only_piece(&self) -> Option<&Piece> {
        if let [Part::Computed(piece)] = self.parts()[..] { Some(piece) } else { None }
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
            [] => Expr::str(""),
            [only] => part(only),
            several => Expr::Call("print", several.iter().map(part).collect()),
        }
    }
}

fn crosses(taken: &Range<usize>, range: &Range<usize>) -> bool {
    [range.start, range.end].iter().any(|&edge| taken.start < edge && edge < taken.end)
}
