//! Marks on a page what has changed since another release.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::{Page, State};
use crate::check::compat::{ChangedObject, Finding, Release};
use crate::kube::rbac::Rights;
use crate::kube::{self, Id, Manifests};
use crate::support::diagnostic::Result;

pub struct Review {
    /// The verdict and the findings, as the template reads them.
    pub summary: Value,
    pub objects: BTreeMap<Id, Marked>,
    pub rights: [Rights; 2],
}

#[derive(Serialize)]
pub struct Marked {
    name: String,
    pub state: State,
    /// The option that it takes for it to differ.
    setting: Option<String>,
    diff: Vec<(State, String)>,
}

impl Page {
    pub fn mark(
        &mut self,
        summary: Value,
        findings: &[Finding],
        changed: &[ChangedObject],
        [old, new]: [&Release; 2],
    ) -> Result<()> {
        let (mut objects, mut drawn) = (BTreeMap::new(), self.manifests.objects.clone());
        for object in changed {
            let id = self.id_of(&object.id, new.object(&object.id).map(|it| &it.id));
            let state = match (&object.old, &object.new) {
                (None, _) => State::Added,
                (_, None) => State::Removed,
                _ => State::Changed,
            };
            let is_drawn = self.manifests.objects.iter().any(|shown| shown.id == id);
            let gone = old.object(&object.id).filter(|_| state == State::Removed && !is_drawn);
            drawn.extend(gone.map(|gone| kube::Object { id: id.clone(), ..gone.clone() }));
            let line = |line: &str| match line.chars().next() {
                Some('+') => (State::Added, line.to_owned()),
                Some('-') => (State::Removed, line.to_owned()),
                _ => (State::Same, line.to_owned()),
            };
            let diff = object.diff().lines().map(line).collect();
            let marked = Marked { name: id.to_string(), state, setting: object.with.clone(), diff };
            objects.insert(id, marked);
        }
        let Manifests { namespace, scopes, .. } = &self.manifests;
        self.manifests = Manifests::new(drawn, namespace.clone(), scopes.clone())?;
        self.values.iter_mut().for_each(|value| value.mark(findings));
        self.review = Some(Review { summary, objects, rights: [old, new].map(Release::rights) });
        Ok(())
    }

    /// Findings name an object without the hash or version at its end. `rendered` has that, but for the hash of a Job.
    fn id_of(&self, named: &Id, rendered: Option<&Id>) -> Id {
        let shown = || self.manifests.objects.iter().map(|object| &object.id);
        let is_job = |id: &&Id| {
            let stem = id.name.rsplit_once('-').map_or("", |(stem, _)| stem);
            rendered.is_some()
                && id.is(kube::JOB)
                && Id { name: stem.into(), ..(*id).clone() } == *named
        };
        shown().find(|id| Some(*id) == rendered).or(shown().find(is_job)).unwrap_or(named).clone()
    }
}
