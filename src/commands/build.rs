//! `kustochart build`: writes each chart's folder.

use serde::Serialize;

use super::{Outcome, Session};
use crate::chart::Identity;
use crate::config::Project;
use crate::support::diagnostic::{Result, counted};
use crate::system::output::{self, Output};

#[derive(Serialize)]
pub struct Built {
    charts: Vec<Folder>,
}

#[derive(Serialize)]
struct Folder {
    #[serde(flatten)]
    identity: Identity,
    path: String,
    objects: usize,
    /// Files that were in the folder, and are no part of the new chart.
    removed: Vec<String>,
}

pub fn run(project: &Project, session: &mut Session) -> Result<Built> {
    let charts = session.generate_all(project)?;
    charts
        .iter()
        .try_for_each(|chart| output::require_replaceable(&project.folder(&chart.identity.name)))?;
    let output = Output::open(&project.out)?;
    let mut folders = Vec::new();
    for chart in charts {
        let folder = project.folder(&chart.identity.name);
        let removed = output::read(&folder)?
            .into_keys()
            .filter(|path| !chart.files.contains_key(path))
            .collect();
        output.replace_folder(&folder, &chart.files)?;
        super::save_lock(&chart)?;
        folders.push(Folder {
            identity: chart.identity,
            path: folder.display().to_string(),
            objects: chart.objects,
            removed,
        });
    }
    Ok(Built { charts: folders })
}

impl Outcome for Built {
    fn text(&self) -> String {
        let mut text = String::new();
        for Folder { identity, path, objects, removed } in &self.charts {
            let contents =
                if *objects == 0 { "hand-written".to_owned() } else { counted(*objects, "object") };
            text += &format!("{path}  {} {}, {contents}\n", identity.name, identity.version);
            text.extend(removed.iter().map(|file| format!("  removed {file}\n")));
        }
        text
    }
}
