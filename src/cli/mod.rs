//! Flags in, one call to a command, text or JSON out.

mod args;
mod report;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use serde_json::json;

use self::args::{ChartFlags, Cli, Command};
use crate::commands::{Outcome, Session, build, check, init, package};
use crate::config::{self, Project};
use crate::diagnostic::{Error, Result};
use crate::helm::Helm;

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut session = Session::new(cli.deny_warnings, Helm::new(cli.helm.clone()));
    let Answer { text, mut json, mut error } =
        answer(&cli.command, &mut session).unwrap_or_else(Answer::failed);

    // With standard error closed there is nobody left to tell.
    let tell = |text: String| drop(writeln!(anstream::stderr(), "{text}"));
    session.warnings.iter().map(report::warning).for_each(tell);
    let result = if cli.json {
        json["warnings"] = session.warnings.iter().map(report::warning_json).collect();
        json["error"] = error.as_ref().map(report::error_json).into();
        format!("{json:#}\n")
    } else {
        text
    };
    let printed = io::stdout().write_all(result.as_bytes()).and_then(|()| io::stdout().flush());
    // A reader that has seen enough, such as `head`, is no failure.
    if let Some(cause) = printed.err().filter(|cause| cause.kind() != ErrorKind::BrokenPipe) {
        error.get_or_insert(Error::outside(format!("cannot write to standard output: {cause}")));
    }
    error.map_or(ExitCode::SUCCESS, |error| {
        tell(report::error(&error));
        ExitCode::from(error.failure as u8)
    })
}

/// What a command has to say, in both forms.
struct Answer {
    text: String,
    json: serde_json::Value,
    error: Option<Error>,
}

impl Answer {
    fn of(outcome: impl Outcome) -> Self {
        Self { text: outcome.text(), json: json!(outcome), error: outcome.objection() }
    }

    fn failed(error: Error) -> Self {
        Self { text: String::new(), json: json!({}), error: Some(error) }
    }
}

fn answer(command: &Command, session: &mut Session) -> Result<Answer> {
    let project = |flags: &ChartFlags| Project::load(&flags.overrides());
    Ok(match command {
        Command::Init(flags) => Answer::of(init::run(&flags.overrides(), session)?),
        Command::Build(flags) => Answer::of(build::run(&project(flags)?, session)?),
        Command::Check(flags) => {
            Answer::of(check::run(&project(flags)?, session, flags.command_line("build"))?)
        }
        Command::Package(flags) => Answer::of(package::run(&project(flags)?, session)?),
        Command::Schema => Answer {
            text: format!("{:#}\n", config::schema()),
            json: json!({"schema": config::schema()}),
            error: None,
        },
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "kustochart", &mut script);
            let text = String::from_utf8_lossy(&script).into_owned();
            Answer { json: json!({"script": text}), text, error: None }
        }
    })
}
