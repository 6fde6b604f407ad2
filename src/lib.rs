//! kustochart turns an operator's kustomize output into a Helm chart that renders back to it.
//!
//! The command line is the public interface. `docs/architecture.md` is the map of this crate.

mod analysis;
mod archive;
mod chart;
mod cli;
mod cluster;
mod commands;
mod compat;
mod config;
mod dependencies;
mod diagnostic;
mod environment;
#[cfg(test)]
mod fuzz;
mod generate;
mod git;
mod hand_written;
mod helm;
mod http;
mod input;
mod kubernetes;
mod limits;
mod lints;
mod manifest;
mod output;
mod parallel;
mod program;
mod publish;
mod rules;
mod shell;
mod source;
mod template;
mod text_diff;
mod verify;
mod version;
mod yaml;

pub use cli::main;
