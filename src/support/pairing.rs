//! Pairs the things on two sides one to one: the items of two lists, or objects that may have been renamed.
//!
//! What makes two things twins is the caller's to say, in rounds. Each round sees only what the earlier ones have left.

use std::cmp::Reverse;
use std::collections::BTreeSet;

pub struct Pairing<'a, T> {
    sides: [&'a [T]; 2],
    /// For each position on the first side, that of its twin on the second.
    pub twins: Vec<Option<usize>>,
    /// The positions on the second side that have no twin.
    spare: BTreeSet<usize>,
}

impl<'a, T> Pairing<'a, T> {
    pub fn new(first: &'a [T], second: &'a [T]) -> Self {
        let (twins, spare) = (vec![None; first.len()], (0..second.len()).collect());
        Self { sides: [first, second], twins, spare }
    }

    /// Pairs two positions, unless either has a twin already.
    pub fn join(&mut self, from: usize, to: usize) {
        if self.twins[from].is_none() && self.spare.remove(&to) {
            self.twins[from] = Some(to);
        }
    }

    /// Pairs each thing with the first that fits.
    pub fn by(mut self, fits: impl Fn(&T, &T) -> bool) -> Self {
        let [first, second] = self.sides;
        for (one, twin) in first.iter().zip(&mut self.twins).filter(|(_, twin)| twin.is_none()) {
            *twin = self.spare.iter().copied().find(|&to| fits(one, &second[to]));
            twin.inspect(|to| _ = self.spare.remove(to));
        }
        self
    }

    /// Pairs the most alike first, and none whose likeness is `None`.
    pub fn by_likeness<L: Ord>(mut self, likeness: impl Fn(&T, &T) -> Option<L>) -> Self {
        let ([first, second], [left, spare]) = (self.sides, self.unpaired());
        let candidates = left.iter().flat_map(|&from| spare.iter().map(move |&to| (from, to)));
        let mut ranked: Vec<_> = candidates
            .filter_map(|(from, to)| {
                Some((Reverse(likeness(&first[from], &second[to])?), from, to))
            })
            .collect();
        ranked.sort();
        ranked.into_iter().for_each(|(_, from, to)| self.join(from, to));
        self
    }

    /// The positions on each side that have no twin.
    pub fn unpaired(&self) -> [Vec<usize>; 2] {
        let left = (0..self.twins.len()).filter(|&from| self.twins[from].is_none());
        [left.collect(), self.spare.iter().copied().collect()]
    }

    /// The first side in its order, each with its twin, and then the rest of the second.
    pub fn all(&self) -> impl Iterator<Item = [Option<&'a T>; 2]> {
        let [first, second] = self.sides;
        let twins = self.twins.iter().map(|twin| twin.map(|to| &second[to]));
        let paired = first.iter().zip(twins).map(|(one, twin)| [Some(one), twin]);
        paired.chain(self.spare.iter().map(|&to| [None, Some(&second[to])]))
    }

    /// The positions of each pair of twins.
    pub fn positions(&self) -> impl Iterator<Item = (usize, usize)> {
        self.twins.iter().enumerate().filter_map(|(from, twin)| Some((from, (*twin)?)))
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&'a T, &'a T)> {
        self.positions().map(|(from, to)| (&self.sides[0][from], &self.sides[1][to]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_takes_only_what_is_left() {
        let pairing = Pairing::new(&[1, 2, 3], &[2, 5, 6]).by(|a, b| a == b).by(|a, b| a + 4 > *b);
        let all = Vec::from_iter(pairing.all().map(|sides| sides.map(Option::<&i32>::copied)));
        assert_eq!(all, [[Some(1), None], [Some(2), Some(2)], [Some(3), Some(5)], [None, Some(6)]]);
    }

    #[test]
    fn the_most_alike_go_first() {
        let nearness = |a: &i32, b: &i32| Some(-(a - b).abs()).filter(|near| *near > -9);
        let pairing = Pairing::new(&[1, 4, 50], &[5, 8, 90]).by_likeness(nearness);
        assert_eq!(pairing.twins, [Some(1), Some(0), None]);
    }
}
