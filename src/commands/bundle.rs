//! `kustochart bundle`: writes the folder of the OLM bundle. `build` does that too if there is a `[bundle]`.

use serde::Serialize;

use super::build::{self, BundleIdentity, Written};
use super::{Outcome, Session};
use crate::config::Project;
use crate::support::diagnostic::{Result, Severity};

#[derive(Serialize)]
pub struct Bundled {
    bundle: Option<Written<BundleIdentity>>,
}

pub fn run(project: &Project, session: &mut Session) -> Result<Bundled> {
    session.stops_at = Some(Severity::StopsWriting);
    let bundle = session.generate_bundle(project)?;
    Ok(Bundled { bundle: build::write(project, &[], bundle.as_ref(), session)?.bundle })
}

impl Outcome for Bundled {
    fn text(&self) -> String {
        self.bundle.iter().map(|bundle| bundle.text()).collect()
    }
}
