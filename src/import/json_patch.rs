//! The JSON patch that turns one object into another.

use crate::check::effects::Part;
use crate::yaml::{Node, Step};

pub fn between(before: &Node, after: &Node) -> Vec<Node> {
    let mut patch = Vec::new();
    compare("", before, after, &mut patch);
    patch
}

fn operation(verb: &str, pointer: &str, value: Option<&Node>) -> Node {
    let fields = [("op", verb.into()), ("path", pointer.into())];
    Node::map(fields.into_iter().chain(value.map(|value| ("value", value.clone()))))
}

fn compare(pointer: &str, before: &Node, after: &Node, patch: &mut Vec<Node>) {
    if before == after {
    } else if before.is_map() && after.is_map() && !pointer.ends_with("/matchLabels") {
        for (key, sides) in before.paired_with(after) {
            let below = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
            match sides {
                [Some(one), Some(other)] => compare(&below, one, other, patch),
                [_, None] => patch.push(operation("remove", &below, None)),
                [None, added] => patch.push(operation("add", &below, added)),
            }
        }
    } else if before.is_list() && after.is_list() {
        compare_items(pointer, before, after, patch);
    } else {
        patch.push(operation("replace", pointer, Some(after)));
    }
}

/// A patch names an item by its index. So it tests that item first, and fails once the manifests have moved it.
fn compare_items(pointer: &str, before: &Node, after: &Node, patch: &mut Vec<Node>) {
    let position_after = |(at, part): (usize, &Part)| match part.step_in(after) {
        Some(Step::Index(index)) if !matches!(part, Part::Index(_)) => Some(index),
        _ if before.items().len() == after.items().len() && before.items()[at].is_map() => Some(at),
        _ => after.items().iter().position(|item| *item == before.items()[at]),
    };
    // An item that has moved forward is removed, and added again.
    let (mut positions, mut furthest) = (Vec::new(), None);
    for position in Part::of_items(before.items()).iter().enumerate().map(position_after) {
        positions.push(position.filter(|_| position > furthest));
        furthest = furthest.max(position);
    }

    for (at, (item, position)) in before.items().iter().zip(&positions).enumerate().rev() {
        let (own, twin) = (format!("{pointer}/{at}"), position.map(|index| &after.items()[index]));
        if twin == Some(item) {
            continue;
        } else if item["name"].as_str().is_some() {
            patch.push(operation("test", &format!("{own}/name"), item.get("name")));
        } else if !item.has_children() {
            patch.push(operation("test", &own, Some(item)));
        }
        match twin {
            Some(twin) => compare(&own, item, twin, patch),
            None => patch.push(operation("remove", &own, None)),
        }
    }
    for (at, item) in
        after.items().iter().enumerate().filter(|(at, _)| !positions.contains(&Some(*at)))
    {
        let is_last = positions.iter().flatten().all(|kept| *kept < at);
        let place = if is_last { "-".to_owned() } else { at.to_string() };
        patch.push(operation("add", &format!("{pointer}/{place}"), Some(item)));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::yaml::Node;

    #[test]
    fn tests_an_item_before_it_changes_it() {
        let before = json!({"args": ["--a=1", "--b", "--d"], "labels": {"a/b": "x"}});
        let after = json!({"args": ["--a=2", "--c", "--d", "--e"], "labels": {}});
        let patch = super::between(&Node::from(&before), &Node::from(&after));
        assert_eq!(
            Value::from(&Node::list(patch)),
            json!([
                {"op": "test", "path": "/args/1", "value": "--b"},
                {"op": "remove", "path": "/args/1"},
                {"op": "test", "path": "/args/0", "value": "--a=1"},
                {"op": "replace", "path": "/args/0", "value": "--a=2"},
                {"op": "add", "path": "/args/1", "value": "--c"},
                {"op": "add", "path": "/args/-", "value": "--e"},
                {"op": "remove", "path": "/labels/a~1b"},
            ])
        );
    }
}
