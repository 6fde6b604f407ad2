//! Puts settings that cannot hide each other into one render.

/// Puts each item into the first batch that `has_room` for it. A batch has a state, which `add` updates.
pub fn first_fit<T, S: Default>(
    items: impl IntoIterator<Item = T>,
    has_room: impl Fn(&S, &[T], &T) -> bool,
    add: impl Fn(&mut S, &T),
) -> Vec<Vec<T>> {
    let mut batches: Vec<(S, Vec<T>)> = Vec::new();
    for item in items {
        let found = batches.iter().position(|(state, others)| has_room(state, others, &item));
        let position = found.unwrap_or(batches.len());
        batches.resize_with(batches.len().max(position + 1), Default::default);
        add(&mut batches[position].0, &item);
        batches[position].1.push(item);
    }
    batches.into_iter().map(|(_, items)| items).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_item_joins_the_first_batch_with_room() {
        let batches = super::first_fit(
            [6, 5, 4, 1, 9],
            |sum, _, item| sum + item <= 10,
            |sum: &mut i32, item| *sum += item,
        );
        assert_eq!(batches, [vec![6, 4], vec![5, 1], vec![9]]);
    }
}
