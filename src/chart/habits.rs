//! The keys that installers type because other charts have them, each with the key that this chart has.

use super::values::Values;
use crate::helm::Key;

/// Each top-level habit, with a standard key. `MAIN` is the main workload, and `*` the first that has the rest.
#[rustfmt::skip]
const HABITS: [(&str, &str); 22] = [
    ("affinity", "MAIN.affinity"), ("args", "MAIN.args"), ("env", "MAIN.env"), ("extraArgs", "MAIN.extraArgs"),
    ("extraEnv", "MAIN.env"), ("image", "MAIN.image.tag"), ("nodeSelector", "MAIN.nodeSelector"),
    ("podAnnotations", "MAIN.podAnnotations"), ("podLabels", "MAIN.podLabels"),
    ("podSecurityContext", "MAIN.podSecurityContext"), ("replicaCount", "MAIN.replicas"), ("replicas", "MAIN.replicas"),
    ("resources", "MAIN.resources"), ("securityContext", "MAIN.securityContext"), ("tolerations", "MAIN.tolerations"),
    ("commonAnnotations", "global.commonAnnotations"), ("commonLabels", "global.commonLabels"),
    ("imagePullSecrets", "global.imagePullSecrets"), ("installCRDs", "crds.enabled"),
    ("service", "services.*.type"), ("serviceAccount", "serviceAccounts.*.create"),
    ("serviceMonitor", "monitoring.serviceMonitor.enabled"),
];

/// The habits that are no key of the chart, each with the key to use in its place.
pub fn unmet<'v>(values: &'v Values, main: Option<&Key>) -> Vec<(&'static str, &'v Key)> {
    let (specs, main) = (values.all(), main.map_or(String::new(), Key::to_string));
    let ours = |pattern: &str| {
        let pattern = pattern.replace("MAIN", &main);
        let wanted: Vec<&str> = pattern.split('.').collect();
        let fits = |key: &Key| {
            key.parts().len() == wanted.len()
                && key
                    .parts()
                    .iter()
                    .zip(&wanted)
                    .all(|(part, wanted)| ["*", part].contains(wanted))
        };
        specs
            .iter()
            .find(|spec| spec.is_standard() && fits(spec.standard_key()))
            .map(|spec| &spec.key)
    };
    let free = HABITS.into_iter().filter(|(habit, _)| values.member(habit).is_none());
    free.filter_map(|(habit, pattern)| Some((habit, ours(pattern)?))).collect()
}
