//! Finds the code behind each module block of a unit, all the way down.

use std::{path::Path, sync::Arc};

use foldhash::HashMap;

use super::{loader::Loader, shared::SharedSource, source};
use crate::{
    diagnostic::{Diagnostic, Located, Place},
    eval::terraform::{Child, Module, ModuleTree, Source},
    model::{Config, Dir, Marker, ModuleSource, paths},
    read::{Disk, Folder, source::SourceFolder},
    resolve,
    settings::module_overrides::ModuleOverrides,
};

/// How many modules may lie between a root and its deepest one.
const DEEPEST: usize = 50;

#[derive(Default)]
pub struct UnitTree {
    pub modules: ModuleTree,
    /// The folder of each module but the root, by its position.
    pub folders: Vec<Arc<SharedSource>>,
    /// The folders that call themselves, directly or through others.
    pub recursive: Vec<Dir>,
}

pub struct TreeReader<'a> {
    pub loader: &'a Loader<'a>,
    pub config: &'a Config,
    pub overrides: &'a ModuleOverrides,
    /// The folder that Terraform runs in. Without it, only local modules are followed.
    pub root: Option<&'a Folder>,
}

#[derive(Default)]
struct Progress {
    tree: UnitTree,
    /// The position of each folder that has been met. It is `None` while that is being read.
    met: HashMap<Dir, Option<usize>>,
}

/// A module's folder, with its `path.module` if that is known.
type Found = (Disk, Dir, Option<String>);

pub fn is_local(source: &str) -> bool {
    ["./", "../", ".\\", "..\\"]
        .iter()
        .any(|start| source.starts_with(start))
}

impl TreeReader<'_> {
    /// The root's code is in `folders`, of which the first lies over the second, if there are two.
    pub fn read(&self, root: &Arc<Module>, folders: &[&Folder]) -> UnitTree {
        let mut progress = Progress::default();
        if let [only] = folders {
            progress.met.insert(only.dir.clone(), None);
        }
        self.add(&mut progress, root, (folders, Some(".".to_owned())), 0);
        progress.tree
    }

    fn add(
        &self,
        progress: &mut Progress,
        module: &Arc<Module>,
        (folders, path): (&[&Folder], Option<String>),
        depth: usize,
    ) -> usize {
        let children = module.calls.sources.iter().map(|source| {
            let is_wanted = !source.marker.as_ref().is_some_and(Marker::is_own)
                && !(source.text.as_ref()).is_some_and(|text| self.config.ignores_source(text));
            let found = self.find(source, (folders, path.as_deref()), depth, is_wanted);
            let is_searched = is_wanted
                && !matches!(&found, Ok(Some((_, dir, Some(_)))) if self.config.ignores(dir));
            let position = found.and_then(|found| {
                found
                    .map(|found| self.child(progress, found, &source.place, depth))
                    .transpose()
            });
            match position {
                Ok(Some(at)) if is_searched => Child::Read(at),
                Ok(Some(at)) => Child::Unsearched(at),
                Err(problem) if is_searched => Child::Unread(problem),
                _ => Child::Skipped,
            }
        });
        let children = children.collect();
        progress.tree.modules.add(module.clone(), path, children)
    }

    fn child(
        &self,
        progress: &mut Progress,
        (disk, dir, path): Found,
        place: &Place,
        depth: usize,
    ) -> Result<usize, Diagnostic> {
        let (loader, shown) = (self.loader, || disk.shown(self.loader.base, &dir.path));
        let refuse = |why: &str| {
            Diagnostic::new(
                place,
                format!("the module `{}` was not read: {why}", shown()),
            )
        };
        match progress.met.get(&dir) {
            Some(Some(at)) => return Ok(*at),
            Some(None) => {
                progress.tree.recursive.push(dir.clone());
                return Err(refuse("it calls itself").help("correct the `source`"));
            }
            None if depth >= DEEPEST => {
                return Err(refuse(&format!(
                    "it is past the limit of {DEEPEST} levels of modules"
                )));
            }
            None => {}
        }
        let read = || {
            let shared = loader.sources.get(&disk, &dir, loader.base)?;
            let module = shared.module(loader.context.environment.reads_tofu_files())?;
            crate::diagnostic::Result::Ok((shared, module))
        };
        let (shared, module) = read().map_err(|error| refuse("it is invalid").caused_by(&error))?;
        if module.files.is_empty() {
            return Err(refuse("its folder has no Terraform code")
                .help("correct the `source`, or check out the submodule"));
        }
        progress.met.insert(dir.clone(), None);
        let at = self.add(
            progress,
            &module,
            (&[&shared.files.folder], path),
            depth + 1,
        );
        progress.tree.folders.push(shared);
        progress.met.insert(dir, Some(at));
        Ok(at)
    }

    /// `None` for code that this run does not look for, or that is not at hand and not wanted.
    fn find(
        &self,
        source: &Source,
        (folders, path): (&[&Folder], Option<&str>),
        depth: usize,
        is_wanted: bool,
    ) -> Result<Option<Found>, Diagnostic> {
        let place = &source.place;
        match (&source.text, &source.marker) {
            (Some(text), _) if is_local(text) => self
                .local(&Located::new(text, place), folders, path)
                .map(Some),
            _ if self.root.is_none() => Ok(None),
            (Some(text), _) => self.remote(text, source.version.as_deref(), place, is_wanted),
            (None, Some(marker)) => {
                let real = (depth == 0).then(|| {
                    resolve::real_source(
                        self.config,
                        self.overrides,
                        &source.label,
                        (marker, place),
                    )
                });
                match real.flatten().as_deref() {
                    Some(ModuleSource::Local(path)) => {
                        let disk = &self.loader.context.disk;
                        let dir = self.loader.sources.local_folder(disk, &self.config.dir, path);
                        let dir = dir.ok_or_else(|| no_folder(place, &path.to_string_lossy()))?;
                        Ok(Some((disk.clone(), dir, None)))
                    }
                    Some(ModuleSource::Remote { source, version }) => self.remote(source, version.as_deref(), place, is_wanted),
                    None => {
                        let cause = format!("the source `git::https://{}` was not read: it is a marker that genpeer does not resolve", marker.name);
                        Err(Diagnostic::new(place, cause).help("give its real source under `modules` in the config, or list it under `ignore`"))
                    }
                }
                .or_else(|problem| {
                    let is_ignored = self.config.ignores_source(&format!("git::https://{}", marker.name));
                    if is_ignored { Ok(None) } else { Err(problem) }
                })
            }
            (None, None) => Err(Diagnostic::new(
                place,
                format!("the source that is given at {place} is no plain text"),
            )
            .help("write it out, if the module holds a VNet or a link")),
        }
    }

    fn local(
        &self,
        source: &Located<&String>,
        folders: &[&Folder],
        path: Option<&str>,
    ) -> Result<Found, Diagnostic> {
        let text = source.replace('\\', "/");
        // Terragrunt copies a unit's own folder over its source, and nothing above that folder.
        let reached = &folders[usize::from(folders.len() > 1 && text.starts_with("../"))..];
        let mut found = reached.iter().filter_map(|folder| {
            Some((
                folder,
                self.loader
                    .sources
                    .local_folder(&folder.disk, &folder.dir, &text)?,
            ))
        });
        let Some((folder, dir)) = found.next() else {
            let shown = reached[0].disk.shown(
                self.loader.base,
                &path_clean::clean(reached[0].dir.path.join(&text)),
            );
            return Err(no_folder(&source.place, &shown));
        };
        if found.next().is_some() {
            let cause = format!(
                "the module `{text}` was not read: both the unit and its source have that folder"
            );
            return Err(
                Diagnostic::new(&source.place, cause).help("keep the module in one of the two")
            );
        }
        let is_direct = dir.path.as_os_str() == dir.real.as_os_str();
        let path = path
            .filter(|_| is_direct)
            .map(|path| paths::text(&path_clean::clean(Path::new(path).join(&text))));
        Ok((folder.disk.clone(), dir, path))
    }

    fn remote(
        &self,
        source: &str,
        version: Option<&str>,
        place: &Place,
        is_wanted: bool,
    ) -> Result<Option<Found>, Diagnostic> {
        let (context, Some(root)) = (self.loader.context, self.root) else {
            return Ok(None);
        };
        match context.sources.locate_module(source, version, place, root) {
            SourceFolder::Local(dir) => Ok(Some((root.disk.clone(), dir, None))),
            SourceFolder::Fetched { disk, dir, .. } => Ok(Some((disk, dir, None))),
            _ if !is_wanted => Ok(None),
            SourceFolder::Missing(problem) => Err(problem),
            SourceFolder::Unavailable {
                name,
                reason,
                fetch_helps,
            } => {
                let other_ways = "or run `terraform init`; if it holds no network, list it under `ignore` in the config";
                Err(source::unavailable(place, &name, &reason, fetch_helps).help(other_ways))
            }
        }
    }
}

fn no_folder(place: &Place, shown: &str) -> Diagnostic {
    Diagnostic::new(
        place,
        format!("the module `{shown}` was not read: there is no such folder"),
    )
    .help("correct the `source`, or check out the repository that holds the module")
}
