//! Compares a container's `command` and `args`.

use super::{At, Fields};
use crate::kube::{self, Part, args};
use crate::yaml::{NULL, Node};

impl Fields<'_> {
    /// A container's flags by name, in whichever of its two lists they are.
    pub(super) fn arguments(
        &mut self,
        at: &At,
        wanted: &Node,
        have: &Node,
    ) -> Vec<(&'static str, Node)> {
        const LISTS: [&str; 2] = ["command", "args"];
        // Each argument as one text, with its list and its items.
        let read = |container: &Node| -> (Vec<Node>, Vec<_>) {
            let of_list = |list: usize| {
                let items = container[LISTS[list]].items();
                args::read(items).into_iter().map(move |argument| {
                    let (start, items) = (argument.items.start, items[argument.items].to_vec());
                    let text = Vec::from_iter(items.iter().filter_map(Node::scalar_text)).join("=");
                    (Node::from(text.as_str()), (list, start, items))
                })
            };
            of_list(0).chain(of_list(1)).unzip()
        };
        let [(ours, our_items), (theirs, their_items)] = [wanted, have].map(read);
        let parts = [&ours, &theirs].map(|texts| Part::of_items(texts));
        let usual = their_items
            .iter()
            .rfind(|(.., items)| args::flag_of(items[0].text()).is_some())
            .map(|(list, ..)| *list);
        let (mut lists, mut last) = ([Vec::new(), Vec::new()], [0, 0]);
        for [from, to] in kube::align(&theirs, &ours, |have, wanted| self.is_same(at, wanted, have))
        {
            let (old, new) =
                (from.map_or(&NULL, |from| &theirs[from]), to.map_or(&NULL, |to| &ours[to]));
            let Some((list, start, items)) =
                from.map(|from| &their_items[from]).or(to.map(|to| &our_items[to]))
            else {
                continue;
            };
            let list = usual
                .filter(|_| from.is_none() && args::flag_of(new.text()).is_some())
                .unwrap_or(*list);
            let part = to
                .map(|to| &parts[0][to])
                .or(from.map(|from| &parts[1][from]))
                .cloned()
                .unwrap_or(Part::Index(0));
            let here = at
                .key(LISTS[list], have.get(LISTS[list]).is_some())
                .item(&part, from.map(|_| *start));
            let items =
                match (!self.is_same(at, new, old) && self.differs(&here, new, old), from, to) {
                    (false, Some(_), _) => items.clone(),
                    // The chart keeps its way to spell a value.
                    (true, Some(_), Some(_)) if items.len() == 2 => match args::split(new.text()) {
                        Some((flag, value)) => vec![flag.into(), value.into()],
                        None => vec![new.clone()],
                    },
                    (true, Some(_), Some(_)) => vec![new.clone()],
                    (true, None, _) => items.clone(),
                    _ => Vec::new(),
                };
            last[list] = from.map_or(last[list], |_| start + 1);
            lists[list].extend(items.into_iter().map(|item| (last[list], item)));
        }
        let rebuilt = LISTS.into_iter().zip(lists).map(|(key, mut items)| {
            items.sort_by_key(|(position, _)| *position);
            (key, Node::list(items.into_iter().map(|(_, item)| item)))
        });
        rebuilt.filter(|(key, list)| list.items() != have[*key].items()).collect()
    }
}
