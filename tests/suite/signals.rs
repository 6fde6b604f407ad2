//! A run that is interrupted leaves no scratch folder.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::support::{Sandbox, config_map};

tests! {
    []: a_signal_removes_the_scratch_folders, an_ignored_signal_stays_ignored;
}

/// Starts `preview` in a process group of its own, and waits until it has staged the chart for a Helm that then waits.
fn start(sandbox: &Sandbox, prelude: &str) -> Child {
    std::fs::create_dir_all(sandbox.path("tmp")).unwrap();
    // The descriptors 3 and 4 are the test's pipes.
    let helm = "[ $1 = version ] && exec echo v4.0.0; echo waiting >&3; read line <&4; exit 1";
    sandbox.write_script("bin/helm", helm);
    let script = format!("{prelude} exec \"$0\" preview --helm bin/helm 3>&1 4<&0");
    // A suite that was started in the background has SIGINT ignored, which a shell cannot undo.
    let mut command = sandbox.command("env", "--default-signal=INT sh -c");
    command.args([&script, env!("CARGO_BIN_EXE_kustochart")]).env("TMPDIR", sandbox.path("tmp"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.process_group(0).spawn().unwrap();
    let said = BufReader::new(child.stdout.as_mut().unwrap()).lines().next();
    assert_eq!(said.unwrap().unwrap(), "waiting");
    assert_eq!(scratch_folders(sandbox), 1);
    child
}

fn scratch_folders(sandbox: &Sandbox) -> usize {
    sandbox.path("tmp").read_dir().unwrap().count()
}

fn send(sandbox: &Sandbox, signal: i32, target: &str) {
    assert!(
        sandbox
            .command("sh", "-c")
            .arg(format!("kill -{signal} {target}"))
            .status()
            .unwrap()
            .success()
    );
}

fn a_signal_removes_the_scratch_folders() {
    let sandbox = Sandbox::with(&config_map("a", "{}"), "");
    // Ctrl-C reaches the whole group, and a CI system often signals one process.
    for (signal, group) in [(SIGINT, "-"), (SIGTERM, "")] {
        let mut child = start(&sandbox, "");
        let _keeps_helm_waiting = child.stdin.take();
        send(&sandbox, signal, &format!("{group}{}", child.id()));
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(scratch_folders(&sandbox), 0);
    }
}

fn an_ignored_signal_stays_ignored() {
    let sandbox = Sandbox::with(&config_map("a", "{}"), "");
    let mut child = start(&sandbox, "trap '' HUP;");
    send(&sandbox, SIGHUP, &format!("-{}", child.id()));
    child.stdin.take().unwrap().write_all(b"go on\n").unwrap();
    assert!(child.wait().unwrap().code().is_some());
}
