//! Cuts the named templates out of a chart's files, so that the overlay can take those that it calls.

use std::collections::BTreeMap;

/// The actions that an `end` closes.
const OPENERS: [&str; 5] = ["block", "define", "if", "range", "with"];

/// Each `define` with its whole text, by name.
pub fn find(text: &str) -> BTreeMap<&str, &str> {
    let (mut defines, mut open, mut depth, mut at) = (BTreeMap::new(), None, 0_usize, 0);
    while let Some(start) = text[at..].find("{{").map(|offset| at + offset) {
        let body = text[start + 2..].trim_start_matches('-').trim_start();
        let after_comment = body
            .strip_prefix("/*")
            .and_then(|rest| rest.split_once("*/"))
            .map_or(body, |(_, rest)| rest);
        let Some(length) = after_comment.find("}}") else { break };
        at = text.len() - after_comment.len() + length + 2;

        let verb = body.split(|c: char| !c.is_ascii_lowercase()).next().unwrap_or_default();
        if verb == "define" && depth == 0 {
            open = body.split('"').nth(1).map(|name| (name, start));
        }
        if OPENERS.contains(&verb) {
            depth += 1;
        } else if verb == "end" {
            depth = depth.saturating_sub(1);
        }
        if depth == 0
            && let Some((name, from)) = open.take()
        {
            defines.insert(name, &text[from..at]);
        }
    }
    defines
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_define_ends_with_its_own_end() {
        let first =
            r#"{{- define "a" -}}{{/* {{ end }} */}}{{ if .x }}1{{ else }}2{{ end }}{{- end }}"#;
        let second = r#"{{define "b"}}{{range .}}{{.}}{{end}}{{end}}"#;
        let text = format!("{first}\ntext {{{{ if .y }}}}{{{{ end }}}}\n{second}{{{{ define");
        assert_eq!(Vec::from_iter(super::find(&text)), [("a", first), ("b", second)]);
    }
}
