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

/// Helm's own: the schema of the values does not know a key.
pub fn is_of_unknown_keys(said: &str) -> bool {
    said.to_lowercase().contains("additional propert")
}

/// Helm's own: another program manages a count of replicas that it would change.
pub fn is_over_a_count(said: &str) -> bool {
    said.contains("conflict with") && said.contains(r#"subresource "scale""#)
}

/// Helm's own: the API server does not serve the kind of a late hook, or not yet.
pub fn is_too_early_for_a_hook(said: &str) -> bool {
    said.contains("kubernetes object for post-") && said.contains("no matches for kind")
}

/// A busy API server takes this long to serve many new CRDs.
pub const CRD_DELAY: std::time::Duration = std::time::Duration::from_secs(5);
