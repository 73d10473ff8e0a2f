//! GitHub places an annotation by its path from the repository's root, wherever the run started.

use std::{collections::BTreeMap, path::Path};

use crate::{load::Context, model::paths};

pub struct RepositoryPaths<'a> {
    context: &'a Context,
    /// From a path as messages show it. A file may have thousands of findings.
    known: BTreeMap<String, String>,
}

impl<'a> RepositoryPaths<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            known: BTreeMap::new(),
        }
    }

    /// The file's path in its repository. A file in none, as in a fetched source, stays as it is
    /// shown.
    pub fn of(&mut self, shown: &str) -> &str {
        let find = || in_repository(self.context, shown).unwrap_or_else(|| shown.to_owned());
        self.known.entry(shown.to_owned()).or_insert_with(find)
    }
}

fn in_repository(context: &Context, shown: &str) -> Option<String> {
    let Context { here, disk, .. } = context;
    let path = here.path.join(shown);
    // git knows a file by its real folder, and not by a symlink to that.
    let folder = disk.named_dir(path.parent()?).real;
    if !disk.is_dir(&folder) {
        return None;
    }
    // In a worktree or a submodule, `.git` is a file.
    let is_root = |above: &&Path| disk.exists(&above.join(".git")).unwrap_or(false);
    // The run's own repository comes first, so that a submodule's files keep the way to the
    // submodule.
    let own = here.real.ancestors().find(is_root);
    let root = own
        .filter(|root| folder.starts_with(root))
        .or_else(|| folder.ancestors().find(is_root))?;
    Some(paths::relative(root, &folder.join(path.file_name()?)))
}
