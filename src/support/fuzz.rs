//! Runs seeded fuzz tests. `KUSTOCHART_SEED` draws other inputs, and `KUSTOCHART_ROUNDS` multiplies
//! their number.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

/// Checks inputs, and shows the first that fail.
pub fn run<T: std::fmt::Debug>(count: usize, draw: impl Fn(&mut Rng) -> T, check: impl Fn(&T)) {
    let number = |name: &str| std::env::var(name).map_or(1, |text| text.parse::<usize>().unwrap());
    let mut random = Rng::with_seed(number("KUSTOCHART_SEED") as u64);
    let inputs = (0..count * number("KUSTOCHART_ROUNDS")).map(|_| draw(&mut random));
    let failing = inputs.filter(|input| catch_unwind(AssertUnwindSafe(|| check(input))).is_err());
    let mut shown: Vec<String> = failing.take(10).map(|input| format!("{input:?}")).collect();
    shown.sort_by_key(String::len);
    assert!(shown.is_empty(), "it fails with:\n{}", shown.join("\n"));
}

/// Joins at most `most` random fragments. `fragments` lists the choices, with `¦` between them.
pub fn text(random: &mut Rng, fragments: &str, most: usize) -> String {
    let fragments: Vec<&str> = fragments.split('¦').collect();
    (0..random.usize(..=most)).map(|_| fragments[random.usize(..fragments.len())]).collect()
}

/// A text in which a few stretches are replaced by fragments.
pub fn mangled(random: &mut Rng, original: &str, fragments: &str) -> String {
    let mut written = original.to_owned();
    for _ in 0..random.usize(..4) {
        let start = random.usize(..=written.len());
        let range = start..written.len().min(start + random.usize(..4));
        if written.get(range.clone()).is_some() {
            written.replace_range(range, &text(random, fragments, 2));
        }
    }
    written
}
