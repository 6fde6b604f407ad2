//! A program that runs beside us, and never outlives us.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::interrupt;
use crate::support::diagnostic::{Error, Result};

/// Runs its arguments, and kills them when its standard input closes. That happens however we end.
const GUARD: &str = r#"exec 3<&0
"$@" </dev/null 3<&- & program=$!
{ read -r _ <&3; kill -9 $program; } >/dev/null 2>&1 & watch=$!
wait $program; status=$?
kill $watch 2>/dev/null; wait
exit $status"#;

pub struct Daemon {
    id: u32,
    /// The files of its standard output and its standard error.
    logs: [PathBuf; 2],
}

impl Daemon {
    /// Its output goes to two files whose paths start with `log`.
    pub fn start(command: &Command, log: &Path) -> Result<Self> {
        let logs = ["out", "err"].map(|ending| log.with_extension(ending));
        let [stdout, stderr] = logs
            .each_ref()
            .map(|path| File::create(path).map_err(|cause| Error::unwritable(path, &cause)));
        let mut guard = Command::new("sh");
        guard.args(["-c", GUARD, "sh"]).arg(command.get_program()).args(command.get_args());
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => guard.env(name, value),
                None => guard.env_remove(name),
            };
        }
        // Ctrl-C would end the guard, and perhaps not the program.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut guard, 0);
        guard.stdin(Stdio::piped()).stdout(stdout?).stderr(stderr?);

        let _step = interrupt::hold_off();
        let child =
            guard.spawn().map_err(|cause| Error::outside(format!("cannot run `sh`: {cause}")))?;
        let id = child.id();
        interrupt::children().insert(id, child);
        Ok(Self { id, logs })
    }

    /// Whether it has succeeded, once it has ended.
    pub fn outcome(&self) -> Option<bool> {
        let status = interrupt::children().get_mut(&self.id).map(|child| child.try_wait());
        interrupt::halt_if_signalled();
        match status {
            Some(Ok(status)) => status.map(|status| status.success()),
            _ => Some(false),
        }
    }

    /// Its standard output and its standard error so far.
    pub fn output(&self) -> [String; 2] {
        self.logs.each_ref().map(|path| {
            String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
        })
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        // Waiting closes the guard's input first.
        if let Some(mut child) = interrupt::children().remove(&self.id) {
            let _ = child.wait();
        }
    }
}
