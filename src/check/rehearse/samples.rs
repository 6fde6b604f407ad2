//! The custom resources that stand for those of a chart's users.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::Value;

use super::Step;
use super::cluster::{Cluster, definition_of};
use super::witnesses::Witnesses;
use crate::kube::{Object, crd};
use crate::support::diagnostic::Result;

/// The API server takes a moment to judge by a CRD that has changed.
const SCHEMA_DELAY: Duration = Duration::from_millis(500);

pub struct Samples<'a> {
    usable: Vec<&'a Object>,
    /// The path of each, by its identity.
    stored: BTreeMap<String, String>,
    needing_conversion: Vec<&'a Object>,
}

impl<'a> Samples<'a> {
    pub fn of(samples: &'a [Object], charts: [&[Object]; 2]) -> Self {
        let (needing_conversion, usable) = samples.iter().partition(|sample| {
            charts.iter().filter_map(|chart| definition_of(&sample.id, chart)).any(|crd| {
                let version = sample.root["apiVersion"].text().rsplit('/').next();
                crd.root["spec"]["conversion"]["strategy"].text() == "Webhook"
                    && crd::versions(crd)
                        .iter()
                        .any(|known| known.is_stored && Some(known.name) != version)
            })
        });
        Self { usable, stored: BTreeMap::new(), needing_conversion }
    }

    /// Stores those that the installed chart takes. The new chart has to take them all.
    pub fn store(
        &mut self,
        cluster: &Cluster,
        is_new: bool,
        witnesses: &mut Witnesses,
        step: &mut Step,
    ) -> Result<()> {
        let skipped = self.needing_conversion.drain(..);
        step.not_tried.extend(
            skipped.map(|sample| {
                format!("the sample {}, which needs a conversion webhook", sample.id)
            }),
        );
        if !self.usable.is_empty() {
            std::thread::sleep(SCHEMA_DELAY);
        }
        for sample in &self.usable {
            let id = cluster.named(&sample.id);
            let Some(path) = cluster.api.path_of(sample, cluster.namespace)? else {
                if is_new {
                    step.fail(
                        id,
                        format!(
                            "the sample is refused: no CRD serves {}",
                            sample.root["apiVersion"].text()
                        ),
                    );
                }
                continue;
            };
            // It may be an object of the chart, or be stored under another version. One that an older CRD
            // has pruned is stored again.
            let exists = match self.stored.get(&id.to_string()) {
                Some(listed) => *listed != path,
                None => cluster.api.get(&path)?.is_some(),
            };
            match cluster.api.apply(&path, &Value::from(&sample.root), exists)? {
                Ok(state) if !exists => {
                    self.stored.insert(id.to_string(), path.clone());
                    witnesses.watch_sample(id, path, &state, is_new);
                }
                Err(why) if is_new => {
                    let by = match self.stored.contains_key(&id.to_string()) {
                        true => "",
                        false => " (no version has taken it, so see whether the sample is right)",
                    };
                    step.fail(id, format!("the sample at {} is refused: {why}{by}", sample.place()))
                }
                _ => {}
            }
        }
        Ok(())
    }
}
