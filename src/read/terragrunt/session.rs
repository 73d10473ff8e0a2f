//! One unit's evaluation: its way to files.

use std::{
    cell::{Cell, RefCell},
    path::Path,
    sync::Arc,
};

use super::{
    Reader,
    file::{CONFIG, TerragruntFile, TextFile},
    reader::{READ_BYTES, unreadable},
};
use crate::{
    diagnostic::Result,
    eval::{Answer, Budget, Definitions, Failure, Value},
    read::Folder,
    syntax::limits,
};

/// What looking for a file costs of the budget, and what opening one does.
const PROBE_STEPS: usize = 20;
pub const OPEN_STEPS: usize = 100;
/// The levels of the budget that the stack frames of a `read_terragrunt_config` count for.
const READ_LEVELS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Absent,
    File,
    Folder,
    /// Such as a pipe, a symlink to nothing, or a path that may not be looked at.
    Uncertain,
}

/// The result of a `read_terragrunt_config`.
#[derive(Clone)]
pub struct ReadConfig {
    value: Answer,
    is_shared: bool,
}

pub struct Session<'a> {
    pub reader: &'a Reader<'a>,
    pub unit: &'a Folder,
    pub budget: &'a Budget,
    /// The unit's own file.
    pub file: Arc<TerragruntFile>,
    /// A variable of the environment that is supposed to be unset, to see what would follow.
    pub unset: Option<&'a str>,
    /// For each variable of a hook's environment, whether Terragrunt could have set it.
    pub inherited: Definitions<Answer<()>>,
    /// What `file` last gave, by which the decoder around the call finds its earlier result.
    pub last_text: RefCell<Option<Arc<TextFile>>>,
    reads: Definitions<ReadConfig>,

    /// Rises with each result that another unit might not get.
    own_results: Cell<usize>,
}

impl<'a> Session<'a> {
    pub fn new(
        reader: &'a Reader<'a>,
        unit: &'a Folder,
        budget: &'a Budget,
        file: Arc<TerragruntFile>,
    ) -> Self {
        Self {
            reader,
            unit,
            budget,
            file,
            unset: None,
            inherited: Definitions::default(),
            last_text: RefCell::default(),
            reads: Definitions::default(),

            own_results: Cell::new(0),
        }
    }

    /// Keeps what is being worked out from being shared with other units.
    pub fn note_own_result(&self) {
        self.own_results.set(self.own_results.get() + 1);
    }

    pub fn probe(&self, path: &Path) -> Answer<Presence> {
        let bytes = path.as_os_str().len();
        self.budget.spend(PROBE_STEPS + bytes / 16)?;
        let (disk, presences) = (self.reader.disk, &self.reader.presences);
        Ok(presences.get(path).unwrap_or_else(|| {
            let presence = match disk.exists(path) {
                Ok(false) => Presence::Absent,
                Ok(true) if disk.is_file(path) => Presence::File,
                Ok(true) if disk.is_dir(path) => Presence::Folder,
                _ => Presence::Uncertain,
            };
            presences.keep(path, presence, bytes)
        }))
    }

    /// Whether a folder has a file with one of Terragrunt's own names.
    pub fn has_file(&self, dir: &Path, name: &str) -> Answer<bool> {
        if dir.as_os_str() == self.unit.dir.path.as_os_str() {
            return Ok(self.unit.has(name));
        }
        Ok(self.probe(&dir.join(name))? != Presence::Absent)
    }

    /// A Terragrunt file that was found to exist. Only the unit's own includes may be of any size.
    pub fn config_file(&self, path: &Path, for_unit: bool) -> Answer<Result<Arc<TerragruntFile>>> {
        let (files, limit) = if for_unit {
            (&self.reader.included, limits::TERRAFORM_BYTES)
        } else {
            (&self.reader.read_files, READ_BYTES)
        };
        if let Some(file) = files.get(path) {
            return Ok(file);
        }
        let shown = self.shown(path);
        let bytes = self.reader.disk.read(path, &shown, limit);
        let size = bytes.as_ref().map_or(0, Vec::len);
        let file =
            bytes.and_then(|bytes| TerragruntFile::scan(path.into(), &shown, &bytes, &CONFIG));
        let file = files.keep(path, file, size);
        if !for_unit {
            // All of it will be parsed, which takes far longer than reading it.
            self.budget.spend(OPEN_STEPS + size / 4)?;
        }
        Ok(file)
    }

    pub fn text_file(&self, path: &Path) -> Answer<Arc<TextFile>> {
        // The unit's listing spares asking the disk about its own files.
        let name = path
            .strip_prefix(&self.unit.dir.path)
            .ok()
            .and_then(Path::to_str);
        let listed = name.filter(|name| self.unit.has(name));
        if listed.is_none() && matches!(self.probe(path)?, Presence::Absent | Presence::Folder) {
            return Err(Failure::error("a file that is read here does not exist"));
        }
        self.reader.texts.get(path).unwrap_or_else(|| {
            let shown = self.shown(path);
            let bytes = match listed {
                Some(name) => self.unit.read(name, READ_BYTES),
                None => self.reader.disk.read(path, &shown, READ_BYTES),
            };
            let size = bytes.as_ref().map_or(0, Vec::len);
            let file = match bytes.as_deref().map(str::from_utf8) {
                Ok(Ok(text)) => TextFile::new(text),
                Ok(Err(_)) => Err(Failure::error("a file that is read here is not UTF-8")),
                Err(error) => Err(unreadable(&shown, error)),
            };
            let file = self.reader.texts.keep(path, file, size);
            self.budget.spend(OPEN_STEPS + size / 64).and(file)
        })
    }

    /// Runs `evaluate` once for a path: for all units, unless its result is this one's alone.
    pub fn read_once(&self, path: &Path, evaluate: impl FnOnce() -> Answer) -> Answer {
        let read = || {
            let shared = self.reader.read_configs.get(path);
            shared.unwrap_or_else(|| self.read_afresh(path, evaluate))
        };
        let Some(read) = self.reads.get(&path.to_string_lossy(), read) else {
            self.note_own_result();
            return Err(Failure::unknown(
                "Terragrunt files read each other in a cycle",
            ));
        };
        if !read.is_shared {
            self.note_own_result();
        }

        read.value
    }

    fn read_afresh(&self, path: &Path, evaluate: impl FnOnce() -> Answer) -> ReadConfig {
        let counts = || (self.own_results.get(), self.budget.refusals());
        let before = counts();
        let value = self.budget.nested(READ_LEVELS, evaluate);
        let read = ReadConfig {
            value,

            is_shared: counts() == before,
        };
        if !read.is_shared {
            return read;
        }
        let bytes = read.value.as_ref().map_or(0, Value::size) * 16;
        self.reader.read_configs.keep(path, read, bytes)
    }

    pub fn shown(&self, path: &Path) -> String {
        self.reader.disk.shown(self.reader.base, path)
    }
}
