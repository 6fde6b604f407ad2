//! Compares what each account may do, and each role that is for the installer to bind.

use std::collections::{BTreeMap, BTreeSet};

use super::Comparison;
use super::drift::{Class, Drift, PRESENT, Subject};
use super::pairing::shared;
use crate::kube::Object;
use crate::kube::rbac::{self, Grant, Permission};
use crate::yaml::Path;

/// A grant, with the positions of its objects.
pub struct Held {
    pub role: Option<usize>,
    pub binding: Option<usize>,
    pub reach: String,
    pub permissions: BTreeSet<Permission>,
}

#[derive(Default)]
pub struct Holder {
    /// Its name in the manifests, if they have it.
    label: String,
    pub wanted: Vec<Held>,
    pub granted: Vec<Held>,
}

/// The holders, by their names in the chart.
pub type Holders = BTreeMap<String, Holder>;

fn held(grant: Grant, objects: &[&Object]) -> Held {
    let position = |object: &Object| objects.iter().position(|other| std::ptr::eq(*other, object));
    let Grant { role, binding, reach, permissions, .. } = grant;
    Held { role: role.and_then(position), binding: binding.and_then(position), reach, permissions }
}

pub fn all(grants: &[Held]) -> BTreeSet<Permission> {
    grants.iter().flat_map(|grant| &grant.permissions).cloned().collect()
}

impl Comparison<'_> {
    pub(super) fn find_holders(&self) -> Holders {
        let ours: Vec<&Object> = self.followed.manifests.objects.iter().collect();
        let theirs: Vec<&Object> = self.chart.iter().map(|one| &one.object).collect();
        let (home, mut holders) = (self.followed.namespace(), Holders::new());
        for grant in rbac::grants(&ours, home) {
            let role = ours
                .iter()
                .position(|role| grant.binding.is_none() && role.id.to_string() == grant.holder);
            let name = match (role, grant.holder.strip_prefix("ServiceAccount/")) {
                (Some(role), _) => match self.pairs.objects[role] {
                    Some(twin) => theirs[twin].id.to_string(),
                    None => continue,
                },
                (None, Some(account)) => format!("ServiceAccount/{}", self.account(account)),
                (None, None) => grant.holder.clone(),
            };
            let holder = holders
                .entry(name)
                .or_insert_with(|| Holder { label: grant.holder.clone(), ..Holder::default() });
            if let Some(twin) =
                role.and_then(|role| self.pairs.objects[role]).filter(|_| holder.wanted.is_empty())
            {
                holder.granted.extend(
                    Grant::by_itself(theirs[twin], &theirs)
                        .into_iter()
                        .map(|grant| held(grant, &theirs)),
                );
            }
            let mut wanted = held(grant, &ours);
            // A rule may name an object, which the chart calls otherwise.
            if let Some(role) = wanted.role {
                let rights =
                    rbac::permissions_of(self.wanted[role]["rules"].items(), &wanted.reach)
                        .into_iter();
                wanted.permissions = rights
                    .map(|right| Permission {
                        name: self.names.plain(&right.name).into_owned(),
                        ..right
                    })
                    .collect();
            }
            holder.wanted.push(wanted);
        }
        for grant in rbac::grants(&theirs, home).into_iter().filter(|grant| grant.binding.is_some())
        {
            let (name, granted) = (grant.holder.clone(), held(grant, &theirs));
            // What a switch grants only counts where the manifests have that role too.
            let is_optional = [granted.role, granted.binding]
                .into_iter()
                .flatten()
                .any(|at| self.chart[at].is_optional);
            if !is_optional
                || granted.role.is_none_or(|role| self.pairs.objects.contains(&Some(role)))
            {
                holders
                    .entry(name.clone())
                    .or_insert_with(|| Holder { label: name, ..Holder::default() })
                    .granted
                    .push(granted);
            }
        }
        holders
    }

    /// The name that an account of the manifests has in the chart, or would have.
    fn account(&self, name: &str) -> String {
        let objects = self.followed.manifests.objects.iter().zip(&self.wanted);
        let mut accounts = objects.filter(|(object, _)| {
            object.is(crate::kube::SERVICE_ACCOUNT) && object.id.name == name
        });
        let predicted = accounts
            .next()
            .map(|(_, wanted)| self.names.plain(wanted["metadata"]["name"].text()).into_owned());
        self.pairs.accounts.get(name).cloned().or(predicted).unwrap_or_else(|| name.to_owned())
    }

    pub(super) fn drift_of_rights(&self) -> Vec<Drift> {
        let mut drift = Vec::new();
        for (name, holder) in &self.holders {
            let (wanted, granted) = (all(&holder.wanted), all(&holder.granted));
            let mut add = |class, right: &Permission, sides: [bool; 2], near: Option<usize>| {
                drift.push(Drift {
                    class,
                    object: holder.label.clone(),
                    field: format!("{} {}", right.verb, right.target()),
                    sides: sides.map(|has| has.then(|| PRESENT.to_owned())),
                    subject: Subject::Right(name.clone(), right.clone()),
                    near: near.map(|at| (at, Path::of("rules"))),
                });
            };
            for right in wanted.iter().filter(|right| !right.is_among(&granted)) {
                let source = holder.wanted.iter().find(|grant| grant.permissions.contains(right));
                add(
                    Class::Right,
                    right,
                    [true, false],
                    source.and_then(|source| self.home_for(holder, source)),
                );
            }
            for right in granted.iter().filter(|right| !right.is_among(&wanted)) {
                let mut by_default = holder.granted.iter().filter(|grant| self.is_default(grant));
                if let Some(grant) = by_default.find(|grant| grant.permissions.contains(right)) {
                    add(Class::Extra, right, [false, true], grant.role.or(grant.binding));
                }
            }
        }
        drift
    }

    fn is_default(&self, grant: &Held) -> bool {
        let is_default = |at: usize| !self.chart[at].is_optional && !self.is_foreign(at);
        match grant.binding {
            Some(binding) => is_default(binding) && grant.role.is_none_or(is_default),
            None => true,
        }
    }

    /// The chart's role that a holder's rights from one role of the manifests belong in.
    pub(super) fn home_for(&self, holder: &Holder, source: &Held) -> Option<usize> {
        let twin = source.role.and_then(|role| self.pairs.objects[role]);
        let fit = |grant: &Held| {
            shared(&grant.permissions, &source.permissions, 0.0)
                + f32::from(twin.is_some() && grant.role == twin)
        };
        let keeps_rules = |role: usize| self.chart[role].object.root["aggregationRule"].is_null();
        let fitting = holder.granted.iter().filter(|grant| {
            grant.reach == source.reach && fit(grant) > 0.0 && grant.role.is_some_and(keeps_rules)
        });
        fitting.max_by(|a, b| fit(a).total_cmp(&fit(b)))?.role
    }
}
