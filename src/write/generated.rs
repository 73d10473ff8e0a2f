//! What to change so that a folder holds the hook's output.

use std::{collections::BTreeMap, path::Path};

use super::{Change, FileAction};
use crate::{
    model::{self, Target},
    render,
};

/// The changes that take `folder` from the `old` files to the `new`, and whether Terraform then
/// needs an `init`.
pub fn generated(
    folder: &Path,
    old: &BTreeMap<Target, Vec<u8>>,
    new: &[(Target, Option<String>)],
) -> (Vec<Change>, bool) {
    let mut changes = Vec::new();
    let mut needs_init = false;
    for (target, content) in new {
        let old = old.get(target).map(Vec::as_slice);
        let action = match content {
            Some(new) if old != Some(new.as_bytes()) => {
                needs_init |=
                    render::needs_init(&String::from_utf8_lossy(old.unwrap_or_default()), new);
                FileAction::Replace(new.clone().into_bytes())
            }
            None if old.is_some_and(model::is_generated) => FileAction::Remove,
            _ => continue,
        };
        let name = target.file_name();
        changes.push(Change {
            path: folder.join(name),
            shown: name.to_owned(),
            action,
        });
    }
    (changes, needs_init)
}
