//! Prints what is around an object in its file: the patches, the variables and the repetition.

use std::collections::{BTreeMap, BTreeSet};

use super::code::is_identifier;
use super::wrap::BREAK;
use super::{Printer, tidy};
use crate::chart::template::escape::quoted;
use crate::chart::template::{Expr, ON_CLUSTER, Tree};
use crate::helm::Key;

/// The variable for [`Expr::Each`]. Only a namespace is ever what differs between the copies of an object.
pub const EACH: &str = "$namespace";
/// The variable for the group of values that an object reads most.
const OWN_VALUES: &str = "$values";
const OTHER_VARIABLES: [&str; 4] = [EACH, "$fitted", "$patched", tidy::SELECTOR_LABELS];
/// A group with fewer values in a file is spelt out.
const MIN_TO_BIND: usize = 4;

impl Printer<'_> {
    /// The template of an object, followed by the definitions that it calls. `patched` gives the
    /// object with the installer's patches, if the chart offers those.
    pub fn object(&mut self, tree: &Tree, patched: Option<&Expr>) -> String {
        self.framed(tree, &tree.outer_condition(), patched, |printer| {
            printer.contents(tree.unconditional())
        })
    }

    /// The same for an object that is a named template of another file.
    pub fn inclusion(&mut self, tree: &Tree, name: &str, patched: Option<&Expr>) -> String {
        let call = format!("{{{{ include {} $ }}}}\n", self.full_name(name));
        self.framed(tree, &tree.presence(), patched, |printer| printer.yaml.out.push_str(&call))
    }

    /// Prints the line that a file needs before it reads a value. A subchart's groups are Helm's to restore.
    pub(super) fn restore_groups(&mut self) {
        if self.chart.subchart.is_none() {
            let code = self.code(&Expr::Root.through("restoreGroups"));
            self.line(&code, 0);
        }
    }

    /// Each helper that makes something else of the object has a branch before the object's own.
    fn framed(
        &mut self,
        tree: &Tree,
        condition: &Expr,
        patched: Option<&Expr>,
        print: impl FnOnce(&mut Self),
    ) -> String {
        let fitted = self.on_cluster(tree).map(|code| ("$fitted", code));
        let changes = [
            patched.map(|_| "with the installer's patches"),
            fitted.as_ref().map(|_| "fitted to what the cluster has"),
        ];
        let changes = Vec::from_iter(changes.into_iter().flatten()).join(", and ");
        if !changes.is_empty() {
            self.line(
                &format!(
                    "/* The object is the last branch. A helper may give it back {changes}. */"
                ),
                0,
            );
        }
        if fitted.is_some() || patched.is_none() {
            self.restore_groups();
        }
        let patched = patched.map(|call| ("$patched", self.code(call)));
        let branches: Vec<_> = fitted.into_iter().chain(patched).collect();
        for ((variable, code), start) in branches.iter().zip(["if", "else if"]) {
            self.yaml.out +=
                &format!("{{{{- {start} {variable} := {code} }}}}{{{{ {variable} }}}}\n");
        }
        if branches.is_empty() {
            self.within_if(condition, 0, print);
        } else {
            self.otherwise(condition, 0);
            print(self);
            self.line("end", 0);
        }
        self.finish()
    }

    /// The call of `onCluster` for an object that has steps.
    fn on_cluster(&mut self, tree: &Tree) -> Option<String> {
        let Tree::Map(entries) = tree.unconditional() else { return None };
        let (_, steps) = entries.iter().find(|(key, _)| key.as_deref() == Some(ON_CLUSTER))?;
        let mut arguments = vec![Expr::str("root"), Expr::Root];
        for (step, setting) in steps.clone().into_entries() {
            let (step, when) = (step?, setting.outer_condition());
            let setting = match setting.to_expr()? {
                setting if when == Expr::ALWAYS => setting,
                setting => Expr::Call("and", vec![when, setting]),
            };
            arguments.extend([Expr::str(&step), setting]);
            self.helpers.insert(step);
        }
        (arguments.len() > 2)
            .then(|| self.code(&Expr::Call("dict", arguments).through("onCluster")))
    }

    fn contents(&mut self, tree: &Tree) {
        let mut tree = tidy::tidied(tree.clone(), &|key| self.is_unset(key));
        self.bind_groups(&tree);
        if let Some(labels) = tidy::take_out_selector_labels(&mut tree) {
            let pairs = labels
                .iter()
                .map(|(key, value)| format!("{BREAK}{} {}", quoted(key), quoted(value)));
            self.line(
                &format!("{} := dict{}", tidy::SELECTOR_LABELS, pairs.collect::<String>()),
                0,
            );
        }
        match repetition(&tree) {
            Some(list) => {
                let code = format!("range {EACH} := {}", self.code(&list));
                self.line(&code, 0);
                self.yaml.out.push_str("---\n");
                self.is_within_range = true;
                self.children(&tree, 0, false);
                self.is_within_range = false;
                self.line("end", 0);
            }
            None => self.children(&tree, 0, false),
        }
        self.bindings.clear();
    }

    /// Whether a standard value is empty until the installer sets it.
    fn is_unset(&self, key: &Key) -> bool {
        let spec = self.chart.values.and_then(|values| values.spec(key));
        let spec = spec.filter(|spec| spec.is_standard() && !spec.varies_with_options);
        self.chart.subchart.is_none() && spec.is_some_and(|spec| spec.default == spec.shape.empty())
    }

    fn bind_groups(&mut self, tree: &Tree) {
        let mut keys = tree.keys();
        let groups: BTreeSet<Key> = keys.iter().flat_map(Key::groups).collect();
        keys.retain(|key| key.first() != "global" && !groups.contains(key));
        let Some(most_read) = most_read_group(&keys).filter(|_| self.chart.subchart.is_none())
        else {
            return;
        };
        let lists = ["containers", "webhooks"].map(|list| most_read.child(list));
        let is_an_item =
            |group: &Key| group.groups().next_back().is_some_and(|list| lists.contains(&list));
        self.bind(most_read, OWN_VALUES.to_owned());
        for group in groups.into_iter().filter(is_an_item) {
            // A webhook's name is a host name, of which the first word says the most.
            let name = group.last().split('.').next().unwrap_or_default();
            let variable = format!("${name}");
            let is_taken = OTHER_VARIABLES.contains(&variable.as_str())
                || self.bindings.iter().any(|(_, taken)| *taken == variable);
            if is_identifier(name) && !is_taken {
                self.bind(group, variable);
            }
        }
    }

    fn bind(&mut self, group: Key, variable: String) {
        self.line(&format!("{variable} := {}", self.group_code(&group)), 0);
        self.bindings.push((group, variable));
    }
}

/// The group that holds the most of some keys. If two hold as many, the inner one wins.
fn most_read_group(keys: &BTreeSet<Key>) -> Option<Key> {
    let mut counts: BTreeMap<Key, usize> = BTreeMap::new();
    for group in keys.iter().flat_map(Key::groups) {
        *counts.entry(group).or_default() += 1;
    }
    let (group, count) =
        counts.into_iter().max_by_key(|(group, count)| (*count, group.parts().len()))?;
    (count >= MIN_TO_BIND).then_some(group)
}

/// The list for each of whose items an object is rendered.
fn repetition(tree: &Tree) -> Option<Expr> {
    let mut found = None;
    tree.visit(|expr| {
        if let Expr::Each(list) = expr {
            found = Some((**list).clone());
        }
    });
    found
}
