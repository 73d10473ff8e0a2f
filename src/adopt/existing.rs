//! The files that `adopt` would replace in a unit.

use std::{collections::BTreeMap, path::Path};

use crate::read::{Disk, Folder, PEERING_OVERRIDES};
use crate::{
    diagnostic::{Diagnostic, Place, Result},
    model::{self, Dir, IMPORTS_FILE},
    syntax::limits,
    syntax::{
        hcl::{self, Wanted},
        text,
    },
};

const IMPORT_BLOCKS: &[Wanted] = &[Wanted::block("import", 0).attributes(&["to", "id"])];

pub struct Existing {
    pub folder: Folder,
    pub overrides_name: &'static str,
    pub overrides: Option<Vec<u8>>,
    pub imports_file: Option<Vec<u8>>,
}

impl Existing {
    pub fn read(dir: &Dir, base: &Path) -> Result<Self> {
        let folder = Folder::list(&Disk::default(), dir.clone(), base)?;
        let overrides_name = PEERING_OVERRIDES.name_in(&folder);
        let overrides = folder
            .has(overrides_name)
            .then(|| folder.read(overrides_name, limits::SETTINGS_BYTES))
            .transpose()?;
        Ok(Self {
            imports_file: folder.read_output(IMPORTS_FILE)?,
            folder,
            overrides_name,
            overrides,
        })
    }

    /// From address to ID, in the imports file. Fails if genpeer did not write that.
    pub fn imports(&self) -> Result<BTreeMap<String, String>> {
        let Some(bytes) = &self.imports_file else {
            return Ok(BTreeMap::new());
        };
        let shown = self.folder.shown(IMPORTS_FILE);
        if !model::is_generated(bytes) {
            let problem = Diagnostic::new(
                &Place::start_of(shown),
                "genpeer did not write this file, and will not replace it",
            );
            return Err(problem
                .help("rename it, and remove any import of a peering that genpeer is to adopt")
                .into());
        }
        let blocks = hcl::blocks(&shown, &text::to_utf8(bytes.clone()), IMPORT_BLOCKS)?;
        Ok(blocks
            .iter()
            .filter_map(|block| Some((block.get("to")?.address()?, block.text("id")?.to_owned())))
            .collect())
    }

    pub fn has_generated_imports(&self) -> bool {
        self.imports_file
            .as_ref()
            .is_some_and(|bytes| model::is_generated(bytes))
    }

    pub fn overrides_are_linked(&self) -> bool {
        self.folder.dir.path.join(self.overrides_name).is_symlink()
    }

    /// The first name for a backup of the overrides that is not taken.
    pub fn backup_name(&self) -> String {
        let mut name = format!("{}.bak", self.overrides_name);
        let mut number = 0;
        while self.folder.has(&name) {
            number += 1;
            name = format!("{}.{number}.bak", self.overrides_name);
        }
        name
    }
}
