//! Forms of a chart, and values, in which it renders quickly and renders all that it can.

use serde_json::{Map, Value};

use super::files;
use crate::support::files::Files;
use crate::yaml::{Data, Node};

const SCHEMA: &str = "openAPIV3Schema:";

/// The chart with `fallback`, a template expression, for each value that is `required` and not given.
pub fn without_required(chart: &Files, fallback: &str) -> Files {
    let mut lenient = chart.clone();
    for (_, content) in lenient.iter_mut().filter(|(path, _)| path.contains("templates/")) {
        let Ok(text) = str::from_utf8(content) else { continue };
        let mut pieces = text.split("required ");
        let mut changed = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let is_call = changed.rfind("{{") > changed.rfind("}}")
                && changed.trim_end().ends_with(['{', '-', '(', '|', '=']);
            match message_length(piece).filter(|_| is_call) {
                Some(end) => changed += &format!("default ({fallback}){}", &piece[end..]),
                None => changed += &format!("required {piece}"),
            }
        }
        *content = changed.into_bytes();
    }
    lenient.remove("values.schema.json");
    lenient
}

/// The length of the string or the parenthesis that a text starts with.
fn message_length(text: &str) -> Option<usize> {
    let (mut depth, mut quote, mut is_escaped) = (0usize, None, false);
    text.starts_with(['"', '`', '(']).then_some(())?;
    text.char_indices().find_map(|(at, c)| {
        match (quote, c) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some('"'), '\\') => is_escaped = true,
            (Some(open), _) => quote = Some(open).filter(|open| *open != c),
            (None, '"' | '`') => quote = Some(c),
            (None, '(') => depth += 1,
            (None, ')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        (quote.is_none() && depth == 0).then_some(at + c.len_utf8())
    })
}

/// A chart that renders quickly, and has no schema of values that would refuse a mark.
pub fn for_marks(chart: &Files) -> Files {
    let mut lean = without_crd_schemas(chart);
    lean.retain(|path, _| !path.ends_with("values.schema.json"));
    lean
}

/// The chart with an empty schema in each CRD, unless a template computes a part of it. Those schemas are
/// most of the time of a render, and no value changes them.
pub fn without_crd_schemas(chart: &Files) -> Files {
    let file = |(path, content): (&String, &Vec<u8>)| match str::from_utf8(content) {
        Ok(text) if text.contains(SCHEMA) && !path.ends_with("values.yaml") => {
            (path.clone(), without_schemas(text).into_bytes())
        }
        _ => (path.clone(), content.clone()),
    };
    chart.iter().map(file).collect()
}

fn without_schemas(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let has_action =
        |line: &str| line.replace("{{`{{", "").replace(r#"{{ "{{" }}"#, "").contains("{{");
    let (all, mut kept) = (Vec::from_iter(text.lines()), String::new());
    let mut lines = all.as_slice();
    while let [line, rest @ ..] = lines {
        lines = rest;
        kept += line;
        if line.trim() == SCHEMA {
            let is_within = |other: &str| other.trim().is_empty() || indent(other) > indent(line);
            let (schema, after) = rest.split_at(rest.iter().take_while(|it| is_within(it)).count());
            // An action at the margin may stand in the middle of the schema.
            let next = after
                .iter()
                .find(|it| !["", "end"].contains(&it.trim_matches(['{', '}', '-', ' '])));
            let has_ended =
                next.is_none_or(|next| !is_within(next) && !next.trim_start().starts_with("{{"));
            if has_ended && !schema.iter().any(|it| has_action(it)) {
                kept += " {}";
                lines = after;
            }
        }
        kept += "\n";
    }
    kept
}

/// For each default that is false, the values that make it true.
pub fn switches(chart: &Files) -> Vec<Value> {
    let mut found = Vec::new();
    files::document(chart, "values.yaml").unwrap_or_default().walk(&mut |path, node| {
        if matches!(node.data, Data::Bool(false)) {
            let mut values = Node::empty_map();
            values.put(path, true.into());
            found.push(Value::from(&values));
        }
        node.is_map()
    });
    found
}

/// Several sets of values in one. Later ones win, as in Helm.
pub fn merged<'a>(sets: impl IntoIterator<Item = &'a Value>) -> Value {
    let mut all = Map::new();
    for (key, value) in sets.into_iter().filter_map(Value::as_object).flatten() {
        let earlier = all.get(key).filter(|earlier| earlier.is_object() && value.is_object());
        let value = earlier.map_or_else(|| value.clone(), |earlier| merged([earlier, value]));
        all.insert(key.clone(), value);
    }
    Value::Object(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_schema_that_is_plain_text_is_emptied() {
        let start =
            "a:\n  openAPIV3Schema:\n    description: {{`{{ .Name }}`}}\n\n    type: object\n";
        for end in ["", "b: {{ .Values.b }}\n", "{{- end }}\n"] {
            let emptied = format!("a:\n  openAPIV3Schema: {{}}\n{end}");
            assert_eq!(without_schemas(&format!("{start}{end}")), emptied);
        }
        for end in
            ["    default: {{ .Values.b }}\n", "{{- end }}\n    b: 1\n", "{{ include \"b\" . }}\n"]
        {
            assert_eq!(without_schemas(&format!("{start}{end}")), format!("{start}{end}"));
        }
    }

    #[test]
    fn only_calls_of_required_change() {
        for (written, wanted) in [
            (r#"{{ required "a \" b" .Values.a }}"#, "{{ default (1) .Values.a }}"),
            (
                r#"{{ .Values.a | required (print "a)" 1) | quote }}"#,
                "{{ .Values.a | default (1) | quote }}",
            ),
            (
                "# required (by us) {{ .Values.required }}",
                "# required (by us) {{ .Values.required }}",
            ),
        ] {
            let chart = Files::from([("templates/a".into(), written.into())]);
            assert_eq!(without_required(&chart, "1")["templates/a"], wanted.as_bytes());
        }
    }
}
