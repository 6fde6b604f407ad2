//! The benchmark. `scripts/bench` builds and runs it.

mod growth;
mod input;
mod ratios;
mod runner;

use std::path::Path;

use self::runner::{Result, Runner};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let (kustochart, arguments) = arguments.split_first().ok_or("run scripts/bench")?;
    let runner = Runner::new(Path::new(kustochart))?;
    match arguments {
        ["--scale", only @ ..] => growth::measure(&runner, only),
        ["--verify", folder @ ..] => ratios::verifying(&runner, folder.first().map(Path::new)),
        ["--render", pairs @ ..] => ratios::rendering(&runner, pairs),
        folder => ratios::packaging(&runner, folder.first().map(Path::new)),
    }
}
