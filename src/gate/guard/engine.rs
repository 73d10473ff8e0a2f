//! Asks Terraform or OpenTofu for the state, or for a saved plan.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use crate::{
    diagnostic::{Diagnostic, Result},
    read::{
        Environment,
        variables::{Assignment, TerraformArguments},
    },
    syntax::text,
};

/// How much of the engine's own complaint is passed on.
const MOST_LINES: usize = 12;

pub struct Engine {
    program: PathBuf,
}

impl Engine {
    pub fn new(environment: &Environment) -> Self {
        let named = environment
            .engine()
            .or_else(|| environment.setting("TG_TF_PATH").map(Path::new));
        Self {
            program: named.unwrap_or(Path::new("terraform")).to_owned(),
        }
    }

    pub fn is_tofu(&self) -> bool {
        let name = self.program.file_name().unwrap_or_default();
        name.as_encoded_bytes().starts_with(b"tofu")
    }

    /// The JSON of the saved plan that the arguments name, else that of the state, which is empty
    /// if there is none.
    pub fn ask(&self, arguments: &TerraformArguments) -> Result<Vec<u8>> {
        let (words, what) = match &arguments.plan_file {
            Some(_) => (["show", "-json"], "the saved plan"),
            None => (["state", "pull"], "the state"),
        };
        let mut command = Command::new(&self.program);
        // Those are meant for `apply`, and these commands refuse most of them.
        command
            .args(words)
            .env_remove("TF_CLI_ARGS")
            .stdin(Stdio::null());
        // OpenTofu may need variables to find its backend, or to decrypt.
        let assignments = arguments.assignments.iter().filter(|_| self.is_tofu());
        command.args(assignments.filter_map(|assignment| match assignment {
            Assignment::Variable { name, text } => Some(format!("-var={name}={text}")),
            Assignment::File(path) => Some(format!("-var-file={path}")),
            Assignment::Unknown => None,
        }));
        command.args(&arguments.plan_file);
        let shown = format!("{} {}", self.program.display(), words.join(" "));
        let output = command.output().map_err(|cause| {
            Diagnostic::general(format!("cannot read {what}: cannot run `{shown}`: {cause}")).help(
                "run `genpeer guard` as `hooks.hcl` does, or name the program in `TG_TF_PATH`",
            )
        })?;
        if output.status.success() {
            return Ok(text::to_utf8(output.stdout));
        }
        let problem = Diagnostic::general(format!("cannot read {what}: `{shown}` failed"));
        let problem = complaint(&output.stderr)
            .into_iter()
            .fold(problem, Diagnostic::note);
        Err(problem
            .help("mend that, and apply again; a module that is not installed needs `terragrunt init`")
            .into())
    }
}

/// The lines of an engine's error, without its colours and frame. `state pull` takes no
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
