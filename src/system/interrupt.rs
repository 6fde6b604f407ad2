//! Stops the daemons and removes the scratch folders when Ctrl-C or another signal ends the run, since no destructor runs then.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};

use tempfile::TempDir;

static FOLDERS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static CHILDREN: Mutex<BTreeMap<u32, Child>> = Mutex::new(BTreeMap::new());
/// Each step that must not be cut short holds this for reading, and the end of the run for writing.
static STEPS: RwLock<()> = RwLock::new(());
/// Signals keep their default effect until this is first used.
static HAS_SIGNAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let has_signal = Arc::default();
    // Without a listener, a signal ends the run all the same and only leaves its folders behind.
    #[cfg(unix)]
    let _ = signals::listen(&has_signal);
    has_signal
});

fn folders() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The guards of the daemons, by their process ids.
pub(super) fn children() -> MutexGuard<'static, BTreeMap<u32, Child>> {
    CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes a signal wait until the guard is dropped. A thread may hold only one, and runs no program meanwhile.
pub fn hold_off() -> RwLockReadGuard<'static, ()> {
    halt_if_signalled();
    STEPS.read().unwrap_or_else(PoisonError::into_inner)
}

/// Never returns once a signal is ending the run. Ctrl-C ends our programs too, and we must not act on their failure.
pub fn halt_if_signalled() {
    while HAS_SIGNAL.load(Ordering::SeqCst) {
        std::thread::park();
    }
}

/// A folder that goes away when it is dropped, or when a signal ends the run.
pub struct Scratch(TempDir);

impl Scratch {
    pub(super) fn new() -> std::io::Result<Self> {
        let _step = hold_off();
        let folder = tempfile::Builder::new().prefix("kustochart-").tempdir()?;
        folders().insert(folder.path().to_owned());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // It stays listed until it is gone. `TempDir` tries again if this fails.
        let _ = std::fs::remove_dir_all(self.path());
        folders().remove(self.path());
    }
}

#[cfg(unix)]
mod signals {
    use std::sync::atomic::AtomicBool;
    use std::sync::{Arc, mpsc};
    use std::{fs, io, process, thread};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::{flag, low_level};

    /// A program that is still ending may add a file to a folder while we remove it.
    const REMOVALS: usize = 5;

    pub fn listen(has_signal: &Arc<AtomicBool>) -> io::Result<()> {
        // The thread comes first: a signal that is caught with nobody to act on it would be lost.
        let (sender, receiver) = mpsc::channel::<Signals>();
        thread::Builder::new().spawn(move || {
            if let Ok(mut signals) = receiver.recv()
                && let Some(signal) = signals.forever().next()
            {
                end_run(signal);
            }
        })?;
        let wanted = not_ignored();
        sender.send(Signals::new(&wanted)?).map_err(|_| io::ErrorKind::BrokenPipe)?;
        for signal in wanted {
            flag::register(signal, Arc::clone(has_signal))?;
        }
        Ok(())
    }

    /// `nohup` and a shell's `&` start us with signals ignored, and those stay so. Only Linux
    /// tells safe code which they are, so elsewhere we leave the signal of `nohup` alone.
    fn not_ignored() -> Vec<i32> {
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        let mask = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
        let is_ignored =
            |signal: i32| mask.map_or(signal == SIGHUP, |mask| mask & (1 << (signal - 1)) != 0);
        [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|signal| !is_ignored(*signal)).collect()
    }

    fn end_run(signal: i32) -> ! {
        let _no_more_steps = super::STEPS.write();
        for child in super::children().values_mut() {
            let _ = child.wait();
        }
        let folders = super::folders();
        for _ in 0..REMOVALS {
            for folder in folders.iter().filter(|folder| folder.exists()) {
                let _ = fs::remove_dir_all(folder);
            }
        }
        // A shell stops its script only if the signal itself ends us. It cannot end a container's first process.
        if process::id() != 1 {
            let _ = low_level::emulate_default_handler(signal);
        }
        process::exit(128 + signal)
    }
}
