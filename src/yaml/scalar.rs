//! What an unquoted scalar means to Kubernetes.

use super::Data;

/// The meaning of a plain scalar, or `None` if it is a string.
#[inline]
pub fn resolve(text: &str) -> Option<Data> {
    // The longest word below is `false`.
    if text.len() > 5 && !starts_like_a_number(text) {
        return None;
    }
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Data::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Data::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Data::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => Data::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Data::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Data::Float(f64::NEG_INFINITY),
        _ if text.starts_with('.') && !underscores_are_between_digits(text) => return None,
        _ if starts_like_a_number(text) => {
            let digits = text.replace('_', "");
            return integer(&digits).or_else(|| float(&digits));
        }
        _ => return None,
    })
}

pub fn starts_like_a_number(text: &str) -> bool {
    matches!(text.as_bytes().first(), Some(b'0'..=b'9' | b'+' | b'-' | b'.'))
}

fn underscores_are_between_digits(text: &str) -> bool {
    let is_digit = |at: Option<usize>| {
        at.and_then(|at| text.as_bytes().get(at)).is_some_and(u8::is_ascii_digit)
    };
    text.match_indices('_').all(|(at, _)| is_digit(at.checked_sub(1)) && is_digit(Some(at + 1)))
}

fn integer(text: &str) -> Option<Data> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    // Kubernetes reads an integer beyond 64 signed bits as a float too.
    Some(i64::try_from(value).map_or(Data::Float(value as f64), Data::Int))
}

fn float(text: &str) -> Option<Data> {
    const EXACT_BELOW: f64 = (1u64 << 53) as f64;
    // Rust also parses "inf", "NaN" and what overflows, all of which are strings here.
    let value = text.parse::<f64>().ok().filter(|value| value.is_finite())?;
    let whole = value.fract() == 0.0 && value.abs() < EXACT_BELOW;
    Some(if whole { Data::Int(value as i64) } else { Data::Float(value) })
}
