//! Each command on a project, and on one that has ten times as much of something.

use crate::input::{self, Size, object};
use crate::runner::{Result, Runner};

/// What a project has besides one workload.
#[derive(Default)]
struct Project {
    size: Size,
    manifests: String,
    /// Lines of `release.toml`.
    rules: String,
    /// The objects that each option adds.
    options: Vec<String>,
}

/// What is counted, how many of it the smaller project has, and the project that has some number of it.
type Dimension = (&'static str, usize, fn(usize) -> Project);

const DIMENSIONS: [Dimension; 12] = [
    ("CRDs", 5, |crds| sized(Size { crds, ..Size::default() })),
    ("objects", 300, |objects| sized(Size { objects, ..Size::default() })),
    ("workloads", 20, |workloads| sized(Size { workloads, ..Size::default() })),
    ("keys in a map", 5000, |count| with_rules(one_map(count, "text"), String::new())),
    ("mentions in a map", 1000, |count| with_rules(one_map(count, MENTION), String::new())),
    ("mentions in a text", 1000, |count| {
        let lines = each(count, |number| format!("    host{number}.{MENTION}\n"));
        with_rules(config_map("hosts", &format!("  hosts: |\n{lines}")), String::new())
    }),
    ("exposes in a map", 1000, |count| {
        with_rules(one_map(count, "text"), each(count, |at| expose(at, "all", &format!("key{at}"))))
    }),
    ("exposes of objects", 300, |count| {
        with_rules(many_maps(count), each(count, |at| expose(at, &format!("map{at}"), "key")))
    }),
    ("toggles in a map", 300, |count| {
        let toggle = |at| {
            format!(
                "[[chart.toggle]]\nvalue = 'has.key{at}'\ntargets = ['ConfigMap/all']\npath = 'data.key{at}'\n"
            )
        };
        with_rules(one_map(count, "text"), each(count, toggle))
    }),
    ("toggles of objects", 300, |count| {
        let toggle = |at| {
            format!("[[chart.toggle]]\nvalue = 'has.map{at}'\ntargets = ['ConfigMap/map{at}']\n")
        };
        with_rules(many_maps(count), each(count, toggle))
    }),
    ("sets", 300, |count| {
        let set = |at| {
            format!(
                "[[chart.set]]\nwhen = ['app0.hostNetwork']\ntarget = 'ConfigMap/map{at}'\npath = 'data.key'\nto = 'other'\n"
            )
        };
        with_rules(many_maps(count), each(count, set))
    }),
    ("options", 3, |count| Project {
        rules: each(count, |at| {
            format!("[[chart.option]]\nvalue = 'feature{at}.enabled'\nadd = ['option{at}.yaml']\n")
        }),
        options: (0..count).map(|at| config_map(&format!("map{at}"), "  key: text\n")).collect(),
        ..Project::default()
    }),
];

const MENTION: &str = "demo-app0.demo-system.svc";
const COMMANDS: [&str; 4] = ["build", "package", "verify", "diff"];

fn sized(size: Size) -> Project {
    Project { size, ..Project::default() }
}

fn with_rules(manifests: String, rules: String) -> Project {
    Project { manifests, rules, ..Project::default() }
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn config_map(name: &str, entries: &str) -> String {
    object("v1", "ConfigMap", name, &format!("data:\n{entries}"))
}

fn one_map(keys: usize, value: &str) -> String {
    config_map("all", &each(keys, |at| format!("  key{at}: {value}\n")))
}

fn many_maps(count: usize) -> String {
    each(count, |at| config_map(&format!("map{at}"), "  key: text\n"))
}

fn expose(number: usize, map: &str, key: &str) -> String {
    format!(
        "[[chart.expose]]\nvalue = 'settings.key{number}'\ntarget = 'ConfigMap/{map}'\npath = 'data.{key}'\n"
    )
}

impl Project {
    /// Writes `release.toml` into a folder, with this release's manifests and the last one's.
    fn write(&self, runner: &Runner, folder: &str) -> Result<()> {
        let size = Size { workloads: self.size.workloads.max(1), ..self.size };
        for (name, release) in [("old", 1), ("new", 2)] {
            let manifests = input::manifests(size, release) + &self.manifests;
            runner.write(&format!("{folder}/{name}.yaml"), manifests)?;
        }
        for (number, objects) in self.options.iter().enumerate() {
            runner.write(&format!("{folder}/option{number}.yaml"), objects)?;
        }
        let chart = "[[chart]]\nname = 'demo'\nversion = '1.0.0'\nmanifests = ['new.yaml']\n";
        runner.write(&format!("{folder}/release.toml"), format!("{chart}{}", self.rules))
    }
}

/// `only` may name commands, and words of the dimensions.
pub fn measure(runner: &Runner, only: &[&str]) -> Result<()> {
    let (commands, words): (Vec<&str>, Vec<&str>) =
        only.iter().partition(|word| COMMANDS.contains(word));
    let commands = if commands.is_empty() { &COMMANDS[..] } else { &commands };
    println!(
        "{:34} {:8} {:>9} {:>9} {:>6} {:>7} {:>7} {:>6}",
        "", "", "ms", "then", "times", "MiB", "then", "times"
    );
    let dimensions =
        DIMENSIONS.iter().filter(|(name, ..)| words.iter().all(|word| name.contains(word)));
    for (position, &(name, count, project)) in dimensions.enumerate() {
        for &command in commands {
            // `verify` has Helm render the chart once for each toggle, and several times for each option.
            let count = match (command, name.split(' ').next()) {
                ("verify", Some("toggles" | "sets")) => count / 30,
                _ => count,
            };
            let folders = [count, count * 10].map(|count| format!("{position}-{command}-{count}"));
            project(count).write(runner, &folders[0])?;
            project(count * 10).write(runner, &folders[1])?;
            let name = format!("{count} to {} {name}", count * 10);
            let [small, large] = folders.each_ref().map(|folder| {
                let old = if command == "diff" { format!(" {folder}/old.yaml") } else { "".into() };
                format!("kustochart {command}{old} --config {folder}/release.toml")
            });
            let [time, later] = runner.times([&small, &large])?;
            let [memory, more] = [runner.memory(&small)?, runner.memory(&large)?];
            println!(
                "{name:34} {command:8} {time:9.1} {later:9.1} {:6.1} {memory:7.1} {more:7.1} {:6.1}",
                later / time,
                more / memory
            );
        }
    }
    Ok(())
}
