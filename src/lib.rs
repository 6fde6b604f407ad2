//! kustochart turns an operator's kustomize output into a Helm chart that renders back to it.
//!
//! The command line is the public interface. `docs/architecture.md` is the map of this crate.

mod chart;
mod check;
mod cli;
mod commands;
mod config;
mod follow;
mod helm;
mod kube;
mod olm;
mod project;
mod publish;
mod support;
mod system;
mod yaml;

pub use cli::main;
