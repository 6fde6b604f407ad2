//! Flags in, one call to a command, text or JSON out.

mod args;
mod github_actions;
mod helm_args;
mod paint;
mod report;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use clap::{CommandFactory, Parser};
use serde_json::json;

use self::args::{ChartFlags, Cli, Command};
use self::helm_args::{DiffFlags, ExplainFlags, ImportFlags, PreviewFlags, RehearseFlags};
use crate::commands::watch::Snapshot;
use crate::commands::{
    Outcome, Session, build, bundle, check, diff, explain, import, init, install, package, preview,
    rehearse, release, sync, verify,
};
use crate::config::{self, Goal, Project};
use crate::support::diagnostic::{Error, Result, Warning};
use crate::system::helm::Helm;

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let Command::Preview(flags @ PreviewFlags { watch: true, .. }) = &cli.command else {
        return run(&cli).0;
    };
    let overrides = flags.chart.overrides();
    if overrides.files.iter().any(|file| file == "-") {
        return fail(
            &Error::input("standard input cannot be watched").help("pass -f with a file or folder"),
        );
    }
    loop {
        let snapshot = Snapshot::of(Project::load(&overrides).ok().as_ref(), &flags.helm_arguments);
        if let (code, false) = run(&cli) {
            return code;
        }
        tell("Watching for changes. Ctrl-C stops.");
        snapshot.wait_for_a_change();
    }
}

/// Runs one command. The results are the exit code, and whether anybody still reads the output.
fn run(cli: &Cli) -> (ExitCode, bool) {
    let helm = Helm::new(cli.helm.clone());
    let mut session = Session::new(cli.deny_warnings, helm.clone(), tell, warn);
    session.show_secrets = cli.show_secrets;
    let answer = answer(&cli.command, &mut session);
    let Answer { text, mut json, mut error } =
        helm.require_no_crash().and(answer).unwrap_or_else(Answer::failed);

    session.tell_warnings();
    // What `preview` prints may be applied to a cluster, and has to stay exact.
    let text = if matches!(cli.command, Command::Preview(_)) {
        text
    } else {
        github_actions::defuse(&text)
    };
    let result = if cli.json {
        json["warnings"] = session.warnings.iter().map(report::warning_json).collect();
        json["error"] = error.as_ref().map(report::error_json).into();
        github_actions::defuse_json(format!("{json:#}\n"))
    } else if AutoStream::choice(&io::stdout()) != ColorChoice::Never {
        paint::paint(&cli.command, &text)
    } else {
        text
    };
    let printed = io::stdout().write_all(result.as_bytes()).and_then(|()| io::stdout().flush());
    // A reader that has seen enough, such as `head`, is no failure.
    if let Some(cause) =
        printed.as_ref().err().filter(|cause| cause.kind() != ErrorKind::BrokenPipe)
    {
        error.get_or_insert(Error::outside(format!("cannot write to standard output: {cause}")));
    }
    (error.as_ref().map_or(ExitCode::SUCCESS, fail), printed.is_ok())
}

fn fail(error: &Error) -> ExitCode {
    tell(&report::error(error));
    ExitCode::from(error.failure as u8)
}

fn tell(text: &str) {
    let mut styled = AutoStream::new(Vec::new(), AutoStream::choice(&io::stderr()));
    // Writing to memory cannot fail.
    let _ = styled.write_all(text.as_bytes());
    to_standard_error(github_actions::defuse(&String::from_utf8_lossy(&styled.into_inner())));
}

fn warn(warnings: &[Warning]) {
    if github_actions::is_running() {
        warnings.iter().for_each(|warning| to_standard_error(github_actions::annotation(warning)));
    } else if !warnings.is_empty() {
        tell(&report::warnings(warnings));
    }
}

/// The text goes out in one write, so that the lines of two runs do not mix.
fn to_standard_error(text: String) {
    // With standard error closed there is nobody left to tell.
    let _ = io::stderr().write_all((text + "\n").as_bytes());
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
    let with_goal = |goal, flags: &ChartFlags| Project::load_for(goal, &flags.overrides());
    Ok(match command {
        Command::Init { ci, kustochart_repository, chart } => {
            let kustochart_repository = kustochart_repository.as_deref();
            let options = init::Options { ci: *ci, kustochart_repository };
            Answer::of(init::run(&chart.overrides(), session, &options)?)
        }
        Command::Import(ImportFlags { old, dry_run, helm_arguments, chart }) => {
            let options = import::Options { chart: old, dry_run: *dry_run, helm_arguments };
            Answer::of(import::run(&chart.overrides(), session, &options)?)
        }
        Command::Sync { accept, dry_run, chart } => {
            let options = sync::Options { accept: *accept, dry_run: *dry_run };
            Answer::of(sync::run(&project(chart)?, session, &options)?)
        }
        Command::Build(flags) => Answer::of(build::run(&with_goal(Goal::All, flags)?, session)?),
        Command::Bundle(flags) => {
            Answer::of(bundle::run(&with_goal(Goal::Bundle, flags)?, session)?)
        }
        Command::Check(flags) => Answer::of(check::run(
            &with_goal(Goal::All, flags)?,
            session,
            flags.command_line("build"),
        )?),
        Command::Package(flags) => Answer::of(package::run(&project(flags)?, session)?),
        Command::Explain(ExplainFlags { html, helm_arguments, chart }) => Answer::of(match html {
            Some(path) => explain::write_page(&project(chart)?, session, path, helm_arguments)?,
            None => explain::run(&project(chart)?, session)?,
        }),
        Command::Preview(PreviewFlags { only, changes, helm_arguments, chart, .. }) => {
            let options = preview::Options {
                only,
                changes: *changes,
                show_secrets: session.show_secrets,
                helm_arguments,
            };
            Answer::of(preview::run(&project(chart)?, session, &options)?)
        }
        Command::Verify(flags) => {
            let cluster = flags.cluster.then_some(flags.helm_arguments.as_slice());
            Answer::of(verify::run(
                &project(&flags.chart)?,
                session,
                flags.given.as_deref(),
                cluster,
            )?)
        }
        Command::Rehearse(RehearseFlags { old, helm_arguments, chart }) => {
            Answer::of(rehearse::run(&project(chart)?, session, old.as_deref(), helm_arguments)?)
        }
        Command::Install(flags) => {
            let options = install::Options {
                release: flags.release.as_deref(),
                helm_arguments: &flags.helm_arguments(),
            };
            Answer::of(install::run(project(&flags.chart), session, &options))
        }
        Command::Diff(DiffFlags { old, new, check, markdown, html, helm_arguments, chart }) => {
            let options = diff::Options {
                old: old.as_deref(),
                new: new.as_deref(),
                check: *check,
                markdown: *markdown,
                html: html.as_deref(),
                helm_arguments,
            };
            Answer::of(diff::run(&chart.overrides(), session, &options)?)
        }
        Command::Release(flags) => {
            let options = release::Options {
                dry_run: flags.dry_run,
                pull_request: flags.pull_request,
                to: &flags.to,
                ignore_others: flags.ignore_others,
                sign: flags.sign.as_deref(),
                commit: flags.commit,
                allow_dirty: flags.allow_dirty,
            };
            Answer::of(release::run(&flags.chart.overrides(), session, &options)?)
        }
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
