//! Draws the schemas of CRDs, with rules and patterns that need make no sense.

use fastrand::Rng;
use serde_json::{Value, json};

use super::damage::{odd_value, one_of};

const OPERANDS: &str =
    "self¦oldSelf¦self.a¦self.?b¦x¦0¦9223372036854775807¦-9223372036854775808¦true¦null¦1.5¦'é'¦[]";

/// Each `@` stands for an expression.
const FORMS: &str = "!@¦-@¦@ && @¦@ || @¦@ ? @ : @¦@ + @¦@ == @¦@ < @¦@ in [@, @]¦has(@.a)¦@.?a.orValue(@)¦size(@)¦size()¦\
    @[@]¦@.all(x, @)¦@.exists_one(x, @)¦@.filter(x, @).size()¦@.map(x, @)¦[@, @].exists(x, @)¦{@: @}¦@.matches(@)";

const PATTERN_PARTS: &str = r"^¦$¦a¦é¦.¦*¦[¦]¦[^¦[:¦:]¦(¦)¦(?i)¦|¦\d¦\W¦\b¦\¦{63}¦-¦\x{";

const KEYWORDS: &str = "enum¦default¦required¦minimum¦maximum¦multipleOf¦maxLength¦minItems¦nullable¦format¦\
    x-kubernetes-list-type¦x-kubernetes-int-or-string¦x-kubernetes-preserve-unknown-fields";

/// Two schemas of one structure, whose keywords differ here and there.
pub fn pair(random: &mut Rng, depth: usize) -> [Value; 2] {
    let kind =
        one_of(random, if depth == 0 { "string¦integer¦boolean" } else { "object¦object¦array" });
    let mut common = json!({"type": kind});
    add_keyword(random, &mut common);
    let mut sides = [common.clone(), common];
    let [a, b] =
        [(); 2].map(|()| if depth == 0 { Default::default() } else { pair(random, depth - 1) });
    for (at, side) in sides.iter_mut().enumerate() {
        match kind {
            "object" => side["properties"] = json!({"a": a[at], "b": b[at]}),
            "array" => side["items"] = a[at].clone(),
            _ => {}
        }
        add_keyword(random, side);
    }
    sides
}

fn add_keyword(random: &mut Rng, schema: &mut Value) {
    match random.u8(..6) {
        0 | 1 => schema["x-kubernetes-validations"] = json!([{"rule": rule(random, 3)}]),
        2 => {
            schema["pattern"] =
                String::from_iter((0..4).map(|_| one_of(random, PATTERN_PARTS))).into()
        }
        3 => {
            let mut inner = json!({});
            add_keyword(random, &mut inner);
            match one_of(random, "not¦allOf¦anyOf¦oneOf") {
                "not" => schema["not"] = inner,
                keyword => schema[keyword] = json!([inner, {"required": ["a"]}]),
            }
        }
        _ => schema[one_of(random, KEYWORDS)] = odd_value(random),
    }
}

fn rule(random: &mut Rng, depth: usize) -> String {
    let is_operand = depth == 0 || random.u8(..3) == 0;
    let form = one_of(random, if is_operand { OPERANDS } else { FORMS });
    let mut parts = form.split('@');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| format!("{text}({}){part}", rule(random, depth - 1)))
}
