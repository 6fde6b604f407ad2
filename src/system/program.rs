//! Runs the outside programs, with arguments as a list and never through a shell.

use std::io::{self, ErrorKind, Read, Write};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};

use super::{environment, interrupt};
use crate::support::diagnostic::{Error, Result};
use crate::support::limits::Size;

/// One run of a program. Each way of running it gives `None` if it is not installed.
pub struct Call<'a> {
    command: &'a mut Command,
    shown: String,
    input: Vec<u8>,
    time_limit: Option<Duration>,
    size_limit: Option<Size>,
}

impl<'a> Call<'a> {
    /// Errors call it `shown`, since its whole command line may hold a password.
    pub fn new(shown: impl Into<String>, command: &'a mut Command) -> Self {
        Self { command, shown: shown.into(), input: Vec::new(), time_limit: None, size_limit: None }
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// More output than this is bad input, and is not held.
    pub fn size_limit(self, limit: Size) -> Self {
        Self { size_limit: Some(limit), ..self }
    }

    /// Runs the program, and returns its standard output. If it fails, the error carries the program's own words.
    pub fn output(self) -> Result<Option<Vec<u8>>> {
        let shown = self.shown.clone();
        self.finish()?.map(|done| stdout_of(done, &shown)).transpose()
    }

    /// Runs it to its end, whatever that is.
    pub fn finish(mut self) -> Result<Option<Output>> {
        // kustomize and Helm's plugins run git too, which in a hook would act on the user's repository.
        for name in environment::GIT_LOCATIONS {
            if self.command.get_envs().all(|(set, _)| set != name) {
                self.command.env_remove(name);
            }
        }
        let done = self.run();
        interrupt::halt_if_signalled();
        let cause = match done {
            Ok(done) => return Ok(Some(done)),
            Err(cause) => cause,
        };
        match cause.downcast_ref().map(io::Error::kind) {
            Some(ErrorKind::NotFound) => Ok(None),
            Some(ErrorKind::FileTooLarge) => {
                Err(Error::input(format!("cannot read what `{}` prints: {cause}", self.shown))
                    .help("leave out what does not belong in a chart"))
            }
            _ => Err(Error::outside(format!("cannot run `{}`: {cause:#}", self.shown))),
        }
    }

    fn run(&mut self) -> anyhow::Result<Output> {
        let stdin = if self.input.is_empty() { Stdio::null() } else { Stdio::piped() };
        let mut child =
            self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            let input = std::mem::take(&mut self.input);
            // A program that ends without reading all of it says why by itself.
            std::thread::Builder::new()
                .spawn(move || stdin.write_all(&input))
                .context("feeding its input")?;
        }
        if let Some((limit, stdout)) =
            self.size_limit.and_then(|limit| Some((limit, child.stdout.take()?)))
        {
            let stderr = drain(child.stderr.take())?;
            let stdout = limit.read(stdout, 0).inspect_err(|_| drop(child.kill()));
            let status = child.wait()?;
            return Ok(Output {
                stdout: stdout?,
                status,
                stderr: stderr.recv().unwrap_or_default(),
            });
        }
        let Some(limit) = self.time_limit else {
            return child.wait_with_output().context("reading its output");
        };

        let [stdout, stderr] = [drain(child.stdout.take())?, drain(child.stderr.take())?];
        let start = Instant::now();
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            } else if start.elapsed() > limit {
                child.kill().context("stopping it")?;
                child.wait()?;
                bail!("it did not end within {} s", limit.as_secs_f32());
            }
            std::thread::sleep(Duration::from_millis(5));
        };
        // What it has started, such as a shared SSH connection, may keep standard error open.
        Ok(Output {
            status,
            stdout: stdout.recv_timeout(limit).context("reading its output")?,
            stderr: stderr.recv_timeout(Duration::from_secs(1)).unwrap_or_default(),
        })
    }
}

/// The standard output of a program that has succeeded.
pub fn stdout_of(done: Output, shown: &str) -> Result<Vec<u8>> {
    if done.status.success() {
        return Ok(done.stdout);
    }
    let said = String::from_utf8_lossy(&done.stderr);
    Err(Error::outside(format!("`{shown}` failed ({})\n{}", done.status, said.trim_end())))
}

/// Reads a pipe to its end on a thread that nobody has to wait for.
fn drain(pipe: Option<impl Read + Send + 'static>) -> io::Result<mpsc::Receiver<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        pipe.map_or(Ok(0), |mut pipe| pipe.read_to_end(&mut bytes)).map(|_| sender.send(bytes))
    })?;
    Ok(receiver)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_hangs_is_stopped() {
        let mut command = Command::new("sleep");
        let call = Call::new("sleep", command.arg("600")).time_limit(Duration::from_millis(50));
        assert!(call.output().unwrap_err().diagnostic.message.contains("did not end within"));
    }
}
