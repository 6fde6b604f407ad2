//! The outside world: other programs, git, HTTP, and the folders that we read and write.

pub mod api;
pub mod chart_folder;
pub mod cluster;
pub mod control_plane;
mod daemon;
pub mod environment;
pub mod git;
pub mod hand_edits;
pub mod helm;
pub mod helm_settings;
pub mod http;
pub mod interrupt;
pub mod kustomize;
pub mod links;
pub mod output;
pub mod paths;
pub mod program;
pub mod staged_chart;
pub mod writable;
