//! Go's template syntax for literal text and for constants.

use serde_json::Value;

pub fn has_action(text: &str) -> bool {
    memchr::memchr_iter(b'{', text.as_bytes()).any(|at| text[at + 1..].starts_with('{'))
}

/// The code of a constant. JSON's string escapes are a subset of Go's.
pub fn constant(value: &Value) -> String {
    let argument = |value: &Value| match value {
        Value::Array(_) | Value::Object(_) => format!("({})", constant(value)),
        _ => constant(value),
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

pub fn quoted(text: &str) -> String {
    Value::from(text).to_string()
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
