//! The switches in `.env` and in the process environment.

use std::{env, path::Path, sync::LazyLock};

use super::Folder;
use crate::{
    diagnostic::{Diagnostic, Error, Located, Result},
    syntax::limits,
    syntax::{self, dotenv, text},
};

const FILE_NAME: &str = ".env";
const FAIL_ON_MISSING: &str = "GENPEER_FAIL_ON_HUB_NOT_EXIST";

#[derive(Default)]
pub struct EnvFile {
    /// `GENPEER`.
    pub enabled: Option<Located<bool>>,
    /// `GENPEER_VERSION`.
    pub version: Option<Located<String>>,
}

impl EnvFile {
    pub(super) fn read(folder: &Folder, notices: &mut Vec<Diagnostic>) -> Result<Self> {
        // `.env` is also a common name for a Python virtual environment.
        if !folder.has(FILE_NAME)
            || (!folder.files().any(|name| name == FILE_NAME)
                && folder.dir.path.join(".env/pyvenv.cfg").exists())
        {
            return Ok(Self::default());
        }
        let bytes = text::to_utf8(folder.read(FILE_NAME, limits::SETTINGS_BYTES)?);
        let [enabled, version, rebuild] = dotenv::parse(
            &folder.shown(FILE_NAME),
            &bytes,
            ["GENPEER", "GENPEER_VERSION", FAIL_ON_MISSING],
            notices,
        )?;
        notices.extend(rebuild.map(|rebuild| {
            Diagnostic::new(&rebuild.place, format!("`{FAIL_ON_MISSING}` has no effect in `.env`"))
                .help("set it in the environment of the one run that needs it, or pass `--no-fail-on-missing`")
        }));
        let enabled = enabled.map(|Located { value, place }| match syntax::switch(&value) {
            Some(value) => Ok(Located { value, place }),
            None => Err(Diagnostic::new(&place, "`GENPEER` is not a boolean")
                .help("use true/false, yes/no, on/off or 1/0")),
        });
        Ok(Self {
            enabled: enabled.transpose()?,
            version: version.filter(|version| !version.is_empty()),
        })
    }
}

/// Whether the environment asks for rebuild mode.
pub fn rebuild_switch() -> Result<bool> {
    let Some(value) = env::var_os(FAIL_ON_MISSING).filter(|value| !value.is_empty()) else {
        return Ok(false);
    };
    value
        .to_str()
        .and_then(syntax::switch)
        .map(|fail| !fail)
        .ok_or(Error::Switch {
            name: FAIL_ON_MISSING,
        })
}

/// The Terraform command that this run is a Terragrunt hook of.
pub fn hook_command() -> Option<String> {
    env::var("TG_CTX_COMMAND").ok()
}

pub(super) fn reads_tofu_files() -> bool {
    static READS: LazyLock<bool> = LazyLock::new(|| {
        let program = env::var_os("TG_CTX_TF_PATH").unwrap_or_default();
        !Path::new(&program)
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"terraform"))
    });
    *READS
}
