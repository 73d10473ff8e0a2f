//! Runs Terraform or OpenTofu. A plan holds secrets in clear, so nobody else can read what the
//! engine writes, and none of it outlives the [`Engine`].

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io::{self, Read, Seek},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use signal_hook::{SigId, consts, flag};
use tempfile::TempDir;

use super::arguments::Arguments;
use crate::{
    diagnostic::{Diagnostic, Error, Result},
    read::Environment,
    syntax::text,
};

/// How much of the engine's own complaint is passed on.
const MOST_LINES: usize = 100;
const NO_CHANGES: &str = "No changes. Your infrastructure matches the configuration.";
const POLL_INTERVAL: Duration = Duration::from_millis(5);
#[cfg(unix)]
const SIGNALS: [i32; 4] = [
    consts::SIGINT,
    consts::SIGTERM,
    consts::SIGHUP,
    consts::SIGQUIT,
];
#[cfg(not(unix))]
const SIGNALS: [i32; 2] = [consts::SIGINT, consts::SIGTERM];
/// The variables that would add arguments which are meant for other runs, or log a plan's values.
const WITHHELD: [&str; 11] = [
    "TF_CLI_ARGS",
    "TF_CLI_ARGS_plan",
    "TF_CLI_ARGS_show",
    "TF_CLI_ARGS_state",
    "TF_CLI_ARGS_state_list",
    "TF_CLI_ARGS_workspace",
    "TF_CLI_ARGS_workspace_list",
    "TF_LOG",
    "TF_LOG_CORE",
    "TF_LOG_PROVIDER",
    "TF_LOG_PATH",
];

pub struct Engine {
    program: PathBuf,
    /// The `-chdir` that the user gave.
    directory: Option<String>,
    workspace: Option<OsString>,
    folder: TempDir,
    is_interrupted: Arc<AtomicBool>,
    /// While this is false, a signal is only noted, so that the folder can be removed first.
    is_done: Arc<AtomicBool>,
}

/// The engine's stdout if it succeeded, and else the lines of its stderr.
type Outcome = std::result::Result<Vec<u8>, Vec<String>>;

impl Engine {
    pub fn new(environment: &Environment, directory: Option<&str>) -> Result<Self> {
        let named = environment
            .engine()
            .or_else(|| environment.setting("TG_TF_PATH").map(Path::new));
        let (is_interrupted, is_done) =
            (Arc::<AtomicBool>::default(), Arc::<AtomicBool>::default());
        let watch = |signal| -> io::Result<SigId> {
            flag::register_conditional_default(signal, is_done.clone())?;
            flag::register(signal, is_interrupted.clone())
        };
        let prepare = || {
            SIGNALS
                .into_iter()
                .try_for_each(|signal| watch(signal).map(drop))?;
            private_folder()
        };
        Ok(Self {
            program: named.unwrap_or(Path::new("terraform")).to_owned(),
            directory: directory.map(|path| format!("-chdir={path}")),
            workspace: environment.setting("TF_WORKSPACE").map(OsStr::to_owned),
            folder: prepare().map_err(|cause| Error::write("a temporary folder", cause))?,
            is_interrupted,
            is_done,
        })
    }

    /// Plans in a workspace without selecting it. `TF_WORKSPACE` beats any selection.
    pub fn use_workspace(&mut self, name: &str) {
        self.workspace.get_or_insert_with(|| name.into());
    }

    pub fn workspaces(&self) -> Result<Vec<String>> {
        let list = match self.run(&["workspace", "list"], &[])? {
            Ok(list) => list,
            // As with the `http` backend.
            Err(said) if mentions(&said, "workspaces not supported") => Vec::new(),
            Err(said) => return Err(self.failure("workspace list", said)),
        };
        let list = String::from_utf8_lossy(&list);
        let names = list.split_whitespace().filter(|word| *word != "*");
        Ok(names.map(str::to_owned).collect())
    }

    /// The addresses in the state, one a line. `None` if only a plan can tell, as where the backend
    /// needs variables.
    pub fn resources(&self, arguments: &Arguments) -> Result<Option<String>> {
        let state = arguments.options(&["state"]);
        Ok(match self.run(&["state", "list"], &os_strings(&state))? {
            Ok(list) => Some(String::from_utf8_lossy(&list).into_owned()),
            Err(said) => mentions(&said, "No state file was found").then(String::new),
        })
    }

    /// Makes a plan, and returns its file unless it changes nothing. That spares most units of a
    /// `run --all` the `show`, which starts every provider once more.
    pub fn plan(&self, words: &[String]) -> Result<Option<PathBuf>> {
        let file = self.folder.path().join("tfplan");
        let mut out = OsString::from("-out=");
        out.push(&file);
        let words = [os_strings(words), vec![out]].concat();
        match self.run(&["plan", "-input=false", "-no-color"], &words)? {
            Ok(printed) => Ok((!says_no_changes(&printed)).then_some(file)),
            Err(said) => Err(self.failure("plan", said)),
        }
    }

    /// The JSON of a saved plan.
    pub fn show(&self, file: &Path, arguments: &Arguments) -> Result<Vec<u8>> {
        let show = |options: &[String]| {
            self.run(
                &["show", "-json"],
                &[os_strings(options), vec![file.into()]].concat(),
            )
        };
        // Only the engines that may need variables here, to find modules or to decrypt, take them.
        let variables = arguments.variables();
        let outcome = match show(&[])? {
            Err(said) if !variables.is_empty() => show(&variables)?.map_err(|_| said),
            outcome => outcome,
        };
        outcome
            .map(text::to_utf8)
            .map_err(|said| self.failure("show", said))
    }

    fn failure(&self, command: &str, said: Vec<String>) -> Error {
        let program = self.program.display();
        let problem = Diagnostic::general(format!(
            "`{program} {command}` failed, so the guard has no plan to judge"
        ));
        let remedy = "mend that, and run it again; a module that is not installed needs `init`";
        said.into_iter()
            .fold(problem, Diagnostic::note)
            .help(remedy)
            .into()
    }

    fn run(&self, command: &[&str], words: &[OsString]) -> Result<Outcome> {
        let outcome = self.output(command, words).map_err(|cause| {
            Diagnostic::general(format!("cannot run `{}`: {cause}", self.program.display()))
                .help("name Terraform or OpenTofu in `TG_TF_PATH`")
        })?;
        outcome.ok_or_else(|| Diagnostic::general("the guard was interrupted").into())
    }

    /// `None` after a signal.
    fn output(&self, command: &[&str], words: &[OsString]) -> io::Result<Option<Outcome>> {
        // Files without a name cannot be left behind, and unlike pipes they never fill up.
        let stdout = tempfile::tempfile_in(&self.folder)?;
        let stderr = tempfile::tempfile_in(&self.folder)?;
        // The wrappers of setup-terraform and setup-opentofu copy all output to this file, and to
        // stdout if there is none.
        let outputs = tempfile::NamedTempFile::new_in(&self.folder)?;
        let mut process = Command::new(&self.program);
        process.args(&self.directory).args(command).args(words);
        process
            .stdin(Stdio::null())
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        process
            .env("GITHUB_OUTPUT", outputs.path())
            .env("TF_INPUT", "0");
        process.envs(self.workspace.iter().map(|name| ("TF_WORKSPACE", name)));
        for name in WITHHELD {
            process.env_remove(name);
        }
        // A second interrupt makes Terraform exit with the state still locked, so it must not get
        // the terminal's as well as the guard's.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut process, 0);

        let mut child = process.spawn()?;
        let mut was_interrupted = false;
        let status = loop {
            let status = child.try_wait()?;
            let is_interrupted = self.is_interrupted.swap(false, Ordering::Relaxed);
            was_interrupted |= is_interrupted;
            match status {
                Some(status) => break status,
                None if is_interrupted => interrupt(&child),
                None => thread::sleep(POLL_INTERVAL),
            }
        };
        Ok(match (was_interrupted, status.success()) {
            (true, _) => None,
            (false, true) => Some(Ok(contents(stdout)?)),
            (false, false) => Some(Err(complaint(&contents(stderr)?))),
        })
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // The folder's own `drop` comes too late, as a signal ends the process from here on.
        _ = std::fs::remove_dir_all(&self.folder);
        self.is_done.store(true, Ordering::SeqCst);
        if self.is_interrupted.load(Ordering::SeqCst) {
            _ = signal_hook::low_level::raise(consts::SIGINT);
        }
    }
}

/// Terraform makes its plan readable by all, so the folder has to keep others out.
fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("genpeer-").tempdir()
}

/// Asks the engine to stop and unlock the state. Its whole group is told, since it may be a wrapper.
#[cfg(unix)]
fn interrupt(child: &Child) {
    use rustix::process::{Pid, Signal, kill_process_group};
    _ = kill_process_group(Pid::from_child(child), Signal::INT);
}

/// The console has told the engine already.
#[cfg(not(unix))]
fn interrupt(_: &Child) {}

/// `-detailed-exitcode` cannot tell, since the wrapper of setup-terraform turns its 2 into 0. A
/// warning may quote any text, so the summary of a plan with changes must be missing too.
fn says_no_changes(printed: &[u8]) -> bool {
    let text = String::from_utf8_lossy(printed);
    text.lines().any(|line| line == NO_CHANGES) && !text.contains("Plan:")
}

fn mentions(said: &[String], text: &str) -> bool {
    said.iter().any(|line| line.contains(text))
}

fn os_strings(words: &[String]) -> Vec<OsString> {
    words.iter().map(OsString::from).collect()
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes).map(|_| bytes)
}

/// The lines of an engine's error, without its colours and frame. Not every command takes
/// `-no-color`.
fn complaint(stderr: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(stderr);
    let lines = text.lines().map(|line| {
        let mut parts = line.split('\x1b');
        let start = parts.next().unwrap_or_default();
        let rest = parts.map(|part| part.split_once('m').map_or(part, |(_, text)| text));
        let plain: String = [start].into_iter().chain(rest).collect();
        plain.trim_start_matches(['│', '╷', '╵']).trim().to_owned()
    });
    lines
        .filter(|line| !line.is_empty())
        .take(MOST_LINES)
        .collect()
}
