//! Finds and parses `peering_config.json`.

use std::path::{Path, PathBuf};

use super::Disk;
use crate::{
    diagnostic::{Error, Result},
    model::Dir,
    settings::config::{ConfigFile, FILE_NAME},
    syntax::{
        Locator,
        decode::{Decode, Decoder, Dialect},
        json, limits,
        text::FileText,
    },
};

/// The nearest config at or above `folder`.
pub fn nearest(disk: &Disk, folder: &Path) -> Result<Option<PathBuf>> {
    for path in folder.ancestors().map(|folder| folder.join(FILE_NAME)) {
        if disk
            .exists(&path)
            .map_err(|cause| Error::read(path.display().to_string(), cause))?
        {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// The config's folder and content.
pub fn read(disk: &Disk, path: &Path, shown: &str) -> Result<(Dir, ConfigFile)> {
    let text = FileText::decode(disk.read(path, shown, limits::SETTINGS_BYTES)?);
    let dir = disk
        .dir(path.parent().unwrap_or(path))
        .map_err(|cause| Error::read(shown, cause))?;
    let locator = Locator::new(shown, &text.utf8);
    let mut root = text.intact(&locator, json::parse(&locator))?;
    let mut problems = Vec::new();
    root.drop_repeated_keys(&locator, &mut problems);
    let content = ConfigFile::decode(
        &root,
        &mut Decoder {
            locator: &locator,
            dialect: Dialect::Json,
            problems: &mut problems,
        },
    );
    match content {
        Some(content) => Error::unless_empty(problems).map(|()| (dir, content)),
        None => Err(Error::Input(problems)),
    }
}
