//! Confining the accounts to namespaces gives none a new right, and takes none away within those namespaces.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Case, standard_values};
use crate::chart::Blueprint;
use crate::check::probe;
use crate::check::verify::{Finding, Render};
use crate::helm::Key;
use crate::kube::rbac::{self, Permission, Rights};

pub fn cases<'a>(blueprint: &'a Blueprint, values: &Value) -> Vec<Case<'a>> {
    let switches = standard_values(blueprint)
        .filter(|(spec, _)| *spec.standard_key() == Key::of("rbac.namespaced"));
    let case = |key: &'a Key| Case {
        values: probe::with(values, [(key, json!(true))]),
        judge: Box::new(move |before, after| {
            let problems = problems(&rights(before), &rights(after));
            problems.into_iter().map(|problem| Finding::of_value(key, problem)).collect()
        }),
    };
    switches.map(|(spec, _)| case(&spec.key)).collect()
}

fn rights(render: &Render) -> Rights {
    let mut rights = Rights::new();
    for grant in rbac::grants(&Vec::from_iter(render.objects()), "")
        .into_iter()
        .filter(|grant| grant.binding.is_some())
    {
        rights.entry(grant.holder).or_default().extend(grant.permissions);
    }
    rights
}

fn problems(before: &Rights, after: &Rights) -> Vec<String> {
    let none = BTreeSet::new();
    let mut problems = Vec::new();
    for holder in BTreeSet::from_iter(before.keys().chain(after.keys())) {
        let [old, new] = [before, after].map(|rights| rights.get(holder).unwrap_or(&none));
        let anywhere = |right: &Permission| Permission { namespace: "*".into(), ..right.clone() };
        let kept = new.iter().map(anywhere).collect();
        // A long rule is not taken apart, so its parts cannot be compared with it.
        if old.iter().any(|right| !right.is_single() && !anywhere(right).is_among(&kept))
            && new.len() >= old.len()
        {
            continue;
        }
        if let Some(right) = new.iter().find(|right| !right.is_among(old)) {
            problems.push(format!(
                "lets {holder} {} {}, which it may not otherwise",
                right.verb,
                right.target()
            ));
        }
        if let Some(right) = old.iter().find(|right| !anywhere(right).is_among(&kept)) {
            problems.push(format!(
                "no longer lets {holder} {} {} anywhere",
                right.verb,
                right.target()
            ));
        }
    }
    problems
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::Node;

    fn may(verb: &str, resource: &str, namespace: &str) -> Rights {
        let rule =
            Node::from(&json!({"apiGroups": [""], "resources": [resource], "verbs": [verb]}));
        [("robot".to_owned(), rbac::permissions_of(&[rule], namespace).into_iter().collect())]
            .into()
    }

    #[test]
    fn a_right_may_only_move_into_a_namespace() {
        let before = may("get", "pods", "*");
        assert!(problems(&before, &may("get", "pods", "team")).is_empty());
        assert_eq!(
            problems(&before, &may("*", "*", "team")),
            ["lets robot * * in team, which it may not otherwise"]
        );
        assert_eq!(problems(&before, &Rights::new()), ["no longer lets robot get pods anywhere"]);
    }
}
