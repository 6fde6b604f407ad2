//! An old and a new value, each short enough for one line.

use serde_json::Value;

const WIDTH: usize = 80;
/// How much of what two long values share stays before their first difference.
const LEAD: usize = 24;

/// Long values are cut around their first difference. A value that has no other beside it gets its room.
pub fn brief(values: [Option<&Value>; 2]) -> [Option<String>; 2] {
    let texts = values.map(|value| value.map(|value| Vec::from_iter(on_one_line(value).chars())));
    let (width, shared) = match &texts {
        [Some(old), Some(new)] => (WIDTH, old.iter().zip(new).take_while(|(a, b)| a == b).count()),
        _ => (2 * WIDTH, 0),
    };
    let is_long = texts.iter().flatten().any(|text| text.len() > width);
    let start = if is_long && shared > 2 * LEAD { shared - LEAD } else { 0 };
    let cut = |text: Vec<char>| {
        let dots = |is_cut: bool| is_cut.then_some('…');
        let kept = text.iter().copied().skip(start).take(width);
        dots(start > 0).into_iter().chain(kept).chain(dots(text.len() > start + width)).collect()
    };
    texts.map(|text| text.map(cut))
}

/// As YAML's flow style has it. A string is quoted where it could be taken for something else.
fn on_one_line(value: &Value) -> String {
    let is_plain = |text: &str| {
        !text.is_empty()
            && text.trim() == text
            && !text.contains(char::is_control)
            && text.parse::<Value>().is_err()
    };
    let word =
        |text: &str| if is_plain(text) { text.into() } else { Value::from(text).to_string() };
    match value {
        Value::String(text) => word(text),
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(on_one_line)).join(", "))
        }
        Value::Object(map) => {
            let entries =
                map.iter().map(|(key, value)| format!("{}: {}", word(key), on_one_line(value)));
            format!("{{{}}}", Vec::from_iter(entries).join(", "))
        }
        scalar => scalar.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_difference_deep_in_a_long_text_is_kept() {
        let [old, new] = ["info", "debug"]
            .map(|level| json!(format!("{0}level: {level}\n{0}", "é\n".repeat(99))));
        let [old, new] = brief([Some(&old), Some(&new)]).map(Option::unwrap);
        assert!(old.contains(r"\nlevel: info\n") && new.contains("level: debug"), "{old} {new}");
        assert!(new.starts_with('…') && new.ends_with('…') && new.chars().count() == WIDTH + 2);
    }

    #[test]
    fn a_string_is_told_from_a_number() {
        let shown = brief([Some(&json!({"a": ["1", 1, "", "x"]})), None]);
        assert_eq!(shown, [Some(r#"{a: ["1", 1, "", x]}"#.into()), None]);
    }
}
