//! Damages documents and texts, little enough that most still get past their parser.

use fastrand::Rng;
use serde_json::{Value, json};

const FRAGMENTS: &str = "é¦😀¦İ¦-¦.¦/¦ ¦\n¦{{¦$(A)¦*¦a¦0¦..¦=¦--a=¦:¦[¦]¦\"¦\\¦`¦#¦{cut}¦global";

/// One of some choices, which are given with `¦` between them.
pub fn one_of<'a>(random: &mut Rng, choices: &'a str) -> &'a str {
    random.choice(Vec::from_iter(choices.split('¦'))).unwrap()
}

/// Some are long enough to be cut, in the middle of a character.
pub fn odd_text(random: &mut Rng) -> String {
    match random.u8(..12) {
        0 => "é".repeat(random.usize(26..130)),
        _ => (0..random.usize(..4)).map(|_| one_of(random, FRAGMENTS)).collect(),
    }
}

/// None is null, which TOML lacks.
pub fn odd_value(random: &mut Rng) -> Value {
    let fixed = json!([true, 0, -1, i64::MAX, i64::MIN, 1.5, 1e308, [], {}, [[]], [{}], {"": ""}, ["a", 1], {"a.b": 1}]);
    match random.u8(..8) {
        0 => (0..50).fold(json!("a"), |inner, _| json!({"a": inner})),
        1..4 => odd_text(random).into(),
        _ => random.choice(fixed.as_array().unwrap()).unwrap().clone(),
    }
}

/// The keys and positions on the way to each node of a document, but for the inside of a CRD's schema.
pub fn paths(document: &Value) -> Vec<Vec<String>> {
    let children: Vec<(String, &Value)> = match document {
        Value::Object(map) => map.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect()
        }
        _ => Vec::new(),
    };
    let mut found = Vec::new();
    for (step, child) in children {
        found.push(vec![step.clone()]);
        if step != "openAPIV3Schema" {
            found
                .extend(paths(child).into_iter().map(|below| [vec![step.clone()], below].concat()));
        }
    }
    found
}

pub fn pointer(path: &[String]) -> String {
    path.iter().map(|step| format!("/{}", step.replace('~', "~0").replace('/', "~1"))).collect()
}

/// Replaces up to so many nodes, each by another of the document or by an odd value.
pub fn document(random: &mut Rng, mut document: Value, most: usize) -> Value {
    for _ in 0..random.usize(..=most) {
        let paths = paths(&document);
        let [target, other] = [(); 2].map(|()| pointer(random.choice(&paths).unwrap()));
        let new = match (random.u8(..4), document.pointer(&target).unwrap()) {
            (0, _) => document.pointer(&other).unwrap().clone(),
            (1, Value::String(old)) => text(random, old).into(),
            _ => odd_value(random),
        };
        *document.pointer_mut(&target).unwrap() = new;
    }
    document
}

/// Puts odd text in at one place.
pub fn text(random: &mut Rng, text: &str) -> String {
    let places = Vec::from_iter(text.char_indices().map(|(at, _)| at));
    let (before, after) = text.split_at(random.choice(places).unwrap_or(0));
    format!("{before}{}{after}", odd_text(random))
}
