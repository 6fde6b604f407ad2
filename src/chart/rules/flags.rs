//! The arguments of each container: all of them, more of them, and each flag by its name.

use std::collections::BTreeMap;

use super::{Context, ports};
use crate::chart::ValueSpec;
use crate::chart::plan::{Addition, Formula, Operation, Plan, Yields};
use crate::kube::{FieldRef, Shape, args};
use crate::project::workloads::{Container, Workload};
use crate::support::diagnostic::Result;
use crate::yaml::Node;

const FLAGS: Shape = Shape::Map(&Shape::Either(&Shape::Text, &Shape::List(&Shape::Text)));

pub fn state(context: &Context, plan: &mut Plan) -> Result<()> {
    for workload in &context.workloads {
        for position in 0..workload.containers.len() {
            offer(context, workload, position, plan);
        }
    }
    Ok(())
}

fn offer(context: &Context, workload: &Workload, position: usize, plan: &mut Plan) {
    let container = &workload.containers[position];
    let [args, command] =
        ["args", "command"].map(|list| workload.index.at(container.path.key(list)));
    let spec = |name: &str, shape, description: &str| {
        ValueSpec::new(container.key.child(name), shape, description)
    };
    let extra = plan.renamed(&container.key.child("extraArgs"));
    plan.offer(
        args.clone(),
        spec(
            "args",
            Shape::STRINGS,
            &format!(
                "Arguments in place of the chart's own. To add to those, use `{}`.",
                extra.last()
            ),
        )
        .starting_as(Node::default()),
    );
    let extra = spec("extraArgs", Shape::STRINGS, "More arguments, after the others.");
    let [in_args, in_command] = [&args, &command].map(|list| flags_in(plan.written(list)));
    if !has_plain_arguments(container) {
        return plan.offer_items(args, extra);
    }
    let description = "Flags by name, without dashes. Each changes one in place or is appended; \
        null removes it, and a list repeats it.";
    let flags = plan.declare(spec("flags", FLAGS, description));
    let lay_over = |list: FieldRef, more: Vec<(&'static str, Formula)>, plan: &mut Plan| {
        let name = list.path.keys().next_back().unwrap_or_default();
        let ports = moving_ports(context, workload, &list, plan);
        let switches = Formula::strings(switches_before_words(plan.written(&list)));
        let arguments = [
            ("own", Formula::SUBJECT),
            ("flags", flags.clone()),
            ("switches", switches),
            ("ports", ports),
        ];
        let addition = Addition::Overlaid {
            formula: Formula::helper("withFlags", arguments.into_iter().chain(more)),
            takes_list: true,
            name: format!("{} {name}", container.key),
            about: format!(
                "The `{name}` of the {} container, before the flags of the values are laid over them.",
                container.name()
            ),
        };
        plan.edit(list, Operation::Add(addition)).yielding(Yields::ToOuterValue);
    };
    if !in_command.is_empty() {
        lay_over(command, vec![("isClosed", Formula::ALWAYS)], plan);
    }
    let all = || in_args.iter().chain(&in_command);
    let has_single_dashes =
        all().any(|flag| flag.len() > "-v".len()) && all().all(|flag| !flag.starts_with("--"));
    let more = vec![
        ("extra", plan.declare(extra)),
        ("elsewhere", Formula::strings(in_command.iter().map(|flag| flag.trim_start_matches('-')))),
        ("dashes", if has_single_dashes { Formula::str("-") } else { Formula::NULL }),
    ];
    lay_over(args, more, plan);
}

/// The words after a shell's script are not the program's.
fn has_plain_arguments(container: &Container) -> bool {
    let lists = ["command", "args"].map(|list| &container.node[list]);
    let words: Vec<&str> = lists.iter().flat_map(|list| list.items()).map(Node::text).collect();
    let is_a_shell = |word: &str| {
        ["sh", "bash", "ash", "dash", "zsh"].contains(&word.rsplit('/').next().unwrap_or(word))
    };
    let is_script_flag =
        |word: &&str| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    let runs_a_script = words
        .iter()
        .position(|word| is_a_shell(word))
        .is_some_and(|at| words[at..].iter().any(is_script_flag));
    lists.iter().all(|list| Shape::STRINGS.admits(list)) && !runs_a_script
}

/// The names of the flags in a list, with their dashes.
fn flags_in(list: &Node) -> Vec<String> {
    list.items().iter().filter_map(|word| args::flag_of(word.text())).map(str::to_owned).collect()
}

/// The names of the flags that sound like booleans, and are followed by a word that is then no value of theirs.
fn switches_before_words(list: &Node) -> impl Iterator<Item = &str> {
    let is_switch = |name: &&str| {
        ["d", "debug", "verbose", "quiet", "dry-run", "leader-elect"].contains(name)
            || ["enable-", "disable-", "no-"].iter().any(|start| name.starts_with(start))
    };
    let with_a_word = args::read(list.items()).into_iter().filter(|one| one.items.len() == 2);
    with_a_word
        .filter_map(|one| one.flag)
        .map(|flag| flag.trim_start_matches('-'))
        .filter(is_switch)
}

/// The move of each port that a flag of a list holds, by the flag's name.
fn moving_ports(
    context: &Context,
    workload: &Workload,
    list: &FieldRef,
    plan: &mut Plan,
) -> Formula {
    let mut moves: BTreeMap<&str, Vec<Formula>> = BTreeMap::new();
    for port in context.ports_of(workload) {
        for setting in port.settings.iter().filter(|setting| setting.path.parent() == list.path) {
            let moved = ports::value(context, workload, port, plan)
                .map(|value| ports::from_and_to(port, value));
            moves.entry(setting.name.trim_start_matches('-')).or_default().extend(moved);
        }
    }
    // A flag that is repeated may hold several ports.
    let entries =
        moves.into_iter().filter(|(_, all)| !all.is_empty()).flat_map(|(flag, mut all)| {
            [
                Formula::str(flag),
                if all.len() == 1 { all.remove(0) } else { Formula::Call("list", all) },
            ]
        });
    let entries = Vec::from_iter(entries);
    if entries.is_empty() { Formula::NULL } else { Formula::Call("dict", entries) }
}
