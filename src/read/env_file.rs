//! The switches in `.env`.

use super::{Folder, environment::FAIL_ON_MISSING};
use crate::{
    diagnostic::{Diagnostic, Located, Result},
    syntax::{self, dotenv, limits, text},
};

const FILE_NAME: &str = ".env";

#[derive(Default)]
pub struct EnvFile {
    /// `GENPEER`.
    pub enabled: Option<Located<bool>>,
    /// `GENPEER_VERSION`.
    pub version: Option<Located<String>>,
}

impl EnvFile {
    pub(super) fn read(folder: &Folder, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        // `.env` is also a common name for a Python virtual environment.
        if !folder.has(FILE_NAME)
            || (!folder.files().any(|name| name == FILE_NAME)
                && folder
                    .disk
                    .is_file(&folder.dir.path.join(".env/pyvenv.cfg")))
        {
            return Ok(Self::default());
        }
        let bytes = folder.read(FILE_NAME, limits::SETTINGS_BYTES)?;
        let [enabled, version, rebuild] = dotenv::parse(
            &folder.shown(FILE_NAME),
            &bytes,
            ["GENPEER", "GENPEER_VERSION", FAIL_ON_MISSING],
            warnings,
        )?;
        warnings.extend(rebuild.map(|rebuild| {
            Diagnostic::new(&rebuild.place, format!("`{FAIL_ON_MISSING}` has no effect in `.env`"))
                .help("set it in the environment of the one run that needs it, or pass `--no-fail-on-missing`")
        }));
        warnings.extend(
            version
                .iter()
                .filter(|version| version.contains(text::DAMAGE))
                .map(|version| {
                    Diagnostic::new(&version.place, "`GENPEER_VERSION` is not valid Unicode")
                        .help(text::SAVE_AS_UNICODE)
                }),
        );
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
