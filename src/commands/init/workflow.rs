//! The GitHub Actions workflow of `init --ci github`.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::config::{self, Project, VersionSource};
use crate::support::diagnostic::{Error, Result};
use crate::support::{shell, text_template};
use crate::system::git::Repository;

const TEMPLATE: &str = include_str!("../../../templates/github-workflow.yml");
const PLACE: &str = ".github/workflows/chart.yml";

pub struct Workflow {
    path: PathBuf,
    text: String,
}

impl Workflow {
    pub fn plan(project: &Project, config: &Path) -> Result<Self> {
        let repository = Repository::around(&project.root);
        let top = repository.top().unwrap_or_else(|_| project.root.clone());
        let path: PathBuf =
            top.join(PLACE).components().filter(|part| part.as_os_str() != ".").collect();
        if path.symlink_metadata().is_ok() {
            return Err(Error::input(format!("{} already exists", path.display()))
                .help("edit it, or remove it to start again"));
        }
        let is_tagged = |chart: &&config::Settings| matches!(chart.version, VersionSource::Git);
        let mut tags: Vec<&str> = project
            .charts
            .iter()
            .filter(is_tagged)
            .map(|chart| chart.tag_pattern.as_str())
            .collect();
        tags.dedup();
        // A chart whose version is a tag's is released for tags alone, not for each commit between.
        let trigger = match tags.is_empty() {
            true => format!(
                "branches: {}",
                serde_json::json!([repository.default_branch().as_deref().unwrap_or("main")])
            ),
            false => format!("tags: {}", serde_json::json!(tags)),
        };
        let config = repository.prefix().unwrap_or_default()
            + &config.file_name().unwrap_or_default().to_string_lossy();
        let flags = if config == config::FILE_NAME {
            String::new()
        } else {
            format!(" --config {}", shell::quote(&config))
        };
        let mut context = tera::Context::new();
        context.insert("version", env!("CARGO_PKG_VERSION"));
        context.insert("trigger", &trigger);
        context.insert("flags", &flags);
        Ok(Self { path, text: text_template::render(PLACE, TEMPLATE, &context, &[])? })
    }

    /// Writes the workflow, and returns its path.
    pub fn write(self) -> Result<String> {
        let write = || {
            self.path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            std::fs::File::create_new(&self.path)?.write_all(self.text.as_bytes())
        };
        write().map_err(|cause| {
            Error::unwritable(&self.path, &cause).help("check the folder's permissions")
        })?;
        Ok(self.path.display().to_string())
    }
}
