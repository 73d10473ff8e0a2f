//! Puts a new estate's files in place. Whatever is there already must be what this run would write,
//! so that a second run finishes what a killed one began, and never joins the estate to other code.

use std::{collections::BTreeMap, path::Path};

use crate::{
    diagnostic::{Diagnostic, Error, Place, Result},
    init::{
        destination::{Destination, code_stem, holds, own_files},
        starter::{CONFIG, StarterPart},
    },
    write::Change,
};

const START_AFRESH: &str = "move it away, or run in an empty folder; nothing was written";

/// Each file's name and content, by its folder, which has a final `/` or is empty.
#[derive(Default)]
pub struct NewFiles(BTreeMap<String, Vec<(&'static str, String)>>);

impl NewFiles {
    pub fn add(&mut self, folder: &str, name: &'static str, content: String) {
        self.0
            .entry(folder.to_owned())
            .or_default()
            .push((name, content));
    }

    pub fn add_part(&mut self, part: &StarterPart) {
        for (name, content) in part.files {
            self.add(part.folder, name, (*content).to_owned());
        }
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        self.0.contains_key(folder)
    }

    /// What is left to write. Fails if anything is in the way.
    pub fn changes(self, destination: &Destination) -> Result<Vec<Change>> {
        let (mut changes, mut problems) = (Vec::new(), Vec::new());
        let mut refuse = |path: &str, cause: &str| {
            problems.push(Diagnostic::new(&Place::start_of(path), cause).help(START_AFRESH));
        };
        for (path, files) in self.0 {
            if let Some(link) = way_out(destination, &path) {
                refuse(&link, "this leads out of the estate's folder");
                continue;
            }
            let folder = destination.folder(&path)?;
            let is_ours = |name: &str| files.iter().any(|(ours, _)| *ours == name);
            for folder in folder.iter().filter(|_| !path.is_empty()) {
                for name in
                    own_files(folder).filter(|name| code_stem(name).is_some() && !is_ours(name))
                {
                    refuse(
                        &folder.shown(name),
                        "this code would become part of the new estate's",
                    );
                }
            }
            for (name, content) in files {
                match folder.as_ref().filter(|folder| folder.has(name)) {
                    None => changes.push(destination.create([&path, name].concat(), content)),
                    Some(folder) if holds(folder, name, &content) => {}
                    Some(_) if name == CONFIG.name() => return Err(has_estate().into()),
                    Some(folder) => refuse(
                        &folder.shown(name),
                        "the new estate needs this name for another file, and genpeer replaces none",
                    ),
                }
            }
        }
        Error::unless_empty(problems).map(|()| changes)
    }
}

fn has_estate() -> Diagnostic {
    Diagnostic::new(&Place::start_of(CONFIG.name()), "this folder has an estate already")
        .help("to add what is deployed to it, run `genpeer adopt --all-links`; to start another, run in an empty folder")
}

/// The symlink on the way to a folder, if one leads out of the estate.
fn way_out(destination: &Destination, folder: &str) -> Option<String> {
    let top = &destination.top;
    let leaves = |above: &&Path| {
        let dir = top.disk.dir(&top.dir.path.join(above));
        dir.is_ok_and(|dir| !dir.real.starts_with(&top.dir.real))
    };
    let outermost = Path::new(folder).ancestors().filter(leaves).last()?;
    Some(outermost.display().to_string())
}
