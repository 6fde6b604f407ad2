//! Holds the two readers and the writer to each other.

use std::cell::Cell;

use fastrand::Rng;

use super::{Data, Node, Writer, block, events, read};
use crate::support::fuzz::{run, text};
use crate::support::source::Source;

const FRAGMENTS: &str = "a¦b¦word¦ ¦ ¦  ¦\n¦\n¦\n\n¦\n  ¦\n ¦: ¦:¦- ¦-¦#¦ #¦'¦''¦\"¦\\¦\\n¦\\u00e9¦\\\n¦|¦|-¦|2¦>¦[]¦{}¦[¦,¦?¦&x ¦*x¦!¦<<¦---¦...¦%¦\t¦\r¦é¦\u{a0}¦\u{85}¦\u{feff}¦~¦on¦010¦1e3¦.inf¦<no value>¦{{";

const STYLES: &str = "\
# comment
a: plain text
  goes on

  and on # comment
\"b\": 'it''s
  folded'
c:
- x: \"esc\\\"aped \\
    \\ text\"
  y1: |-
    one

      two
  # comment
- - 1
  - []
-   k:
d:
  e: |2
      indented
    less
  f:
    below
---
g: {}
";

fn tree(random: &mut Rng, depth: usize) -> Node {
    match random.u8(..if depth == 0 { 6 } else { 10 }) {
        0 => [
            Data::Null,
            Data::Bool(true),
            Data::Int(random.i64(..)),
            Data::Float(f64::from(random.i32(..)) + 0.25),
        ][random.usize(..4)]
        .clone()
        .into(),
        1..6 => text(random, FRAGMENTS, 6).as_str().into(),
        6 | 7 => Node::list((0..random.usize(..4)).map(|_| tree(random, depth - 1))),
        _ => Node::map((0..random.usize(..4)).map(|number| {
            (text(random, FRAGMENTS, 2) + &"_".repeat(number), tree(random, depth - 1))
        })),
    }
}

fn document(random: &mut Rng) -> Node {
    Node::map([("root", tree(random, 3))])
}

fn mangled(random: &mut Rng) -> String {
    let written =
        if random.bool() { STYLES.to_owned() } else { Writer::document(&document(random)) };
    crate::support::fuzz::mangled(random, &written, FRAGMENTS)
}

/// The result includes the line of each node.
fn described(
    source: &std::sync::Arc<Source>,
    documents: &[Node],
) -> Vec<(serde_json::Value, Vec<usize>)> {
    let describe = |root: &Node| {
        let mut lines = Vec::new();
        root.walk(&mut |path, node| {
            // The parser puts a block of text in a list on its first line, and we on the line of its `|`.
            let is_item_of_text =
                matches!(path.0.last(), Some(super::Step::Index(_))) && node.as_str().is_some();
            lines.extend((!is_item_of_text).then(|| source.rest_of_line(node.at as usize).line()));
            true
        });
        (root.into(), lines)
    };
    documents.iter().filter(|root| !root.is_null()).map(describe).collect()
}

#[test]
fn any_text_is_read_as_the_parser_alone_reads_it() {
    let direct = Cell::new(0);
    run(20_000, mangled, |written| {
        let source = Source::new("test", written.clone());
        let whole = 0..source.text.len();
        let by_parser = events::read(&source, whole.clone(), &mut 100_000, &mut Vec::new()).ok();
        let by_both = read(&source, &mut Vec::new()).ok();
        // Several JSON objects in a row are no YAML.
        if super::json::objects(&source.text).is_some() {
            return;
        }
        assert_eq!(
            by_both.map(|found| described(&source, &found)),
            by_parser.map(|found| described(&source, &found))
        );
        let first = source.text.find("\n---\n").map_or(whole.end, |at| at + 1);
        direct.set(direct.get() + usize::from(block::read(&source.text, 0..first).is_some()));
    });
    assert!(direct.get() > 5000, "too few of the inputs are read directly");
}

#[test]
fn the_usual_styles_are_read_directly() {
    assert!(block::read(STYLES, 0..STYLES.find("---").unwrap()).is_some());
}

#[test]
fn any_tree_reads_back_as_it_was_written() {
    run(20_000, document, |root| {
        let source = Source::new("test", Writer::document(root));
        let back = events::read(&source, 0..source.text.len(), &mut 0, &mut Vec::new()).unwrap();
        assert_eq!(
            back.iter().map(|back| back.difference(root)).collect::<Vec<_>>(),
            [None],
            "{}",
            source.text
        );
    });
}
