//! Sets values on any chart, and has real Helm render it. `verify` and `diff` both try keys through this.

mod batches;
pub mod marks;
mod nested;
mod renders;

use serde_json::{Value, json};

use crate::helm::Key;

pub use self::batches::first_fit;
pub use self::renders::Renders;

/// Anything but a map that is in the key's way is replaced.
pub fn set(values: &mut Value, key: &Key, value: Value) {
    let mut slot = values;
    for part in key.parts() {
        if !slot.is_object() {
            *slot = json!({});
        }
        slot = &mut slot[part];
    }
    *slot = value;
}

pub fn get<'a>(values: &'a Value, key: &Key) -> &'a Value {
    key.parts().iter().fold(values, |map, part| &map[part])
}

/// Some values with more keys set.
pub fn with<'k>(values: &Value, settings: impl IntoIterator<Item = (&'k Key, Value)>) -> Value {
    let mut values = values.clone();
    settings.into_iter().for_each(|(key, value)| set(&mut values, key, value));
    values
}
