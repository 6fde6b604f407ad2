//! What a generated chart asks for when it refuses a cluster.

/// The namespace, and the labels that it has to be given first.
pub fn missing_labels(message: &str) -> Option<(&str, Vec<(&str, &str)>)> {
    let (_, command) = message.split_once("needs labels that Helm cannot give it")?;
    let (_, arguments) = command.split_once("kubectl label namespace ")?;
    let (namespace, labels) = arguments.lines().next()?.split_once(" --overwrite ")?;
    Some((namespace, labels.split(' ').filter_map(|label| label.split_once('=')).collect()))
}

/// Whether the values that `--reuse-values` has brought are from a chart that had its tags as defaults.
pub fn asks_to_reset(message: &str) -> bool {
    message.contains("Upgrade with --reset-then-reuse-values once")
}

/// Whether Helm 3 has to adopt an instance before it can change it.
pub fn asks_to_adopt(message: &str) -> bool {
    message.contains("while it adopts it. First run this once")
}
