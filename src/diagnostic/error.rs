use std::{io, sync::Arc};

use super::{Diagnostic, printable};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why genpeer cannot work. Each is exit 1; lint findings are data, not errors.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
    Input(Vec<Diagnostic>),

    #[error(
        "cannot read `{}`: {cause}\n  = help: repair or remove it; what cannot be read is never taken as absent", printable(.path))]
    Read { path: String, cause: Arc<io::Error> },

    #[error("cannot write `{}`: {cause}\n  = help: check the folder's permissions and free space, then run again", printable(.path))]
    Write { path: String, cause: Arc<io::Error> },

    #[error("cannot open `{}`: {cause}\n  = help: check the path given as {given_as}", printable(.path))]
    Argument {
        path: String,
        given_as: &'static str,
        cause: Arc<io::Error>,
    },

    #[error(
        "no `peering_config.json` at or above `{}`\n  \
         = help: name one with `--config` or `GENPEER_CONFIG`, or start an estate with `genpeer init`", printable(.folder))]
    NoConfig { folder: String },

    #[error(
        "no unit under `{}`\n  \
         = help: a unit is a folder with a marker block or an overrides file; \
         a Terragrunt stack shows its units after `terragrunt stack generate`", printable(.folder))]
    NoUnits { folder: String },

    #[error(
        "the units here belong to several estates: {}\n  \
         = help: run in one of those folders, or name one config with `--config`", printable(.configs))]
    SeveralEstates { configs: String },

    #[error(
        "this folder already belongs to the estate of `{}`, and a config here would replace its hub table\n  \
         = help: run `genpeer init` beside that config, or in an empty folder", printable(.config))]
    InsideEstate { config: String },

    #[error(
        "cannot find the unit's overrides from this Terragrunt copy: {reason}\n  \
         = help: pass the unit's own folder: `execute = [\"genpeer\", \"--unit\", get_terragrunt_dir()]`"
    )]
    UnknownUnit { reason: &'static str },

    #[error(
        "this hook runs in the unit's own folder, where the code of its `source` is not, so links would be missing\n  \
         = help: run genpeer as `hooks.hcl` does: in a `before_hook` with no `working_dir`"
    )]
    HookOutsideCopy,

    #[error(
        "`{name}` in the environment is not a boolean\n  = help: use true/false, yes/no, on/off or 1/0"
    )]
    Switch { name: &'static str },
}

impl Error {
    pub fn read(path: impl Into<String>, cause: io::Error) -> Self {
        Self::Read {
            path: path.into(),
            cause: Arc::new(cause),
        }
    }

    pub fn write(path: impl Into<String>, cause: io::Error) -> Self {
        Self::Write {
            path: path.into(),
            cause: Arc::new(cause),
        }
    }

    pub fn argument(path: &std::path::Path, given_as: &'static str, cause: io::Error) -> Self {
        Self::Argument {
            path: path.display().to_string(),
            given_as,
            cause: Arc::new(cause),
        }
    }

    /// Fails with all of `problems`, if there are any.
    pub fn unless_empty(mut problems: Vec<Diagnostic>) -> Result<()> {
        problems.sort();
        problems.dedup();
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Self::Input(problems))
        }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(vec![diagnostic])
    }
}
