//! Places the nodes of a graph in rows. Their columns are given, since each column has a meaning.

use std::collections::BTreeSet;

const SWEEPS: usize = 12;

/// The nodes that are connected, in groups. `neighbours` has each edge at both of its ends.
pub fn groups(neighbours: &[BTreeSet<usize>]) -> Vec<Vec<usize>> {
    let (mut groups, mut is_seen) = (Vec::new(), vec![false; neighbours.len()]);
    for start in (0..neighbours.len()).filter(|&node| !neighbours[node].is_empty()) {
        let (mut group, mut open) = (Vec::new(), vec![start]);
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut is_seen[node], true) {
                group.push(node);
                open.extend(neighbours[node].iter().rev());
            }
        }
        groups.extend(Some(group).filter(|group| !group.is_empty()));
    }
    groups
}

/// Gives each node of a group its row, from zero. Nodes of one column are at least one row apart, and each is drawn
/// towards its neighbours: the barycentre method.
pub fn place(group: &[usize], columns: &[usize], neighbours: &[BTreeSet<usize>], rows: &mut [f32]) {
    let used = BTreeSet::from_iter(group.iter().map(|&node| columns[node]));
    for (position, &node) in group.iter().enumerate() {
        rows[node] = position as f32;
    }
    for &column in used.iter().chain(used.iter().rev()).cycle().take(2 * SWEEPS * used.len()) {
        let wish = |&node: &usize| {
            let others = neighbours[node].iter().filter(|&&other| columns[other] != column);
            let others = Vec::from_iter(others.map(|&other| rows[other]));
            let mean = others.iter().sum::<f32>() / others.len() as f32;
            (if others.is_empty() { rows[node] } else { mean }, node)
        };
        let mut wishes =
            Vec::from_iter(group.iter().filter(|&&node| columns[node] == column).map(wish));
        wishes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let spread = spread(wishes.iter().map(|(row, _)| *row));
        wishes.iter().zip(spread).for_each(|((_, node), row)| rows[*node] = row);
    }
    let top = group.iter().map(|&node| rows[node]).fold(f32::INFINITY, f32::min);
    group.iter().for_each(|&node| rows[node] = (2.0 * (rows[node] - top) + 0.001).round() / 2.0);
}

/// The rows nearest to some sorted wishes that are one apart. Those that would overlap are centred together.
fn spread(wishes: impl Iterator<Item = f32>) -> impl Iterator<Item = f32> {
    // Each block has its first row and its length.
    let mut blocks: Vec<(f32, f32)> = Vec::new();
    for wish in wishes {
        let (mut top, mut length) = (wish, 1.0);
        while let Some((above, count)) = blocks.pop_if(|(above, count)| *above + *count > top) {
            top = (above * count + (top - count) * length) / (count + length);
            length += count;
        }
        blocks.push((top, length));
    }
    blocks.into_iter().flat_map(|(top, length)| (0..length as usize).map(move |at| top + at as f32))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph(count: usize, edges: &[(usize, usize)]) -> Vec<BTreeSet<usize>> {
        let mut neighbours = vec![BTreeSet::new(); count];
        for &(from, to) in edges {
            neighbours[from].insert(to);
            neighbours[to].insert(from);
        }
        neighbours
    }

    #[test]
    fn a_node_without_edges_is_in_no_group() {
        assert_eq!(groups(&graph(5, &[(0, 3), (1, 4)])), [[0, 3], [1, 4]]);
    }

    #[test]
    fn a_node_lies_in_the_middle_of_its_neighbours() {
        let mut rows = [0.0; 4];
        place(&[0, 1, 2, 3], &[0, 1, 1, 1], &graph(4, &[(0, 1), (0, 2), (0, 3)]), &mut rows);
        assert_eq!(rows, [1.0, 0.0, 1.0, 2.0]);
    }

    #[test]
    fn edges_do_not_cross_where_they_need_not() {
        let mut rows = [0.0; 5];
        let edges = [(0, 4), (1, 2), (0, 3), (1, 3)];
        place(&[0, 1, 2, 3, 4], &[0, 0, 1, 1, 1], &graph(5, &edges), &mut rows);
        assert_eq!(rows[0] < rows[1], rows[4] < rows[2]);
    }
}
