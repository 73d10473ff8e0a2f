use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use foldhash::HashSet;

use super::{Context, configs::Configs, parallel::map_in_order, unit::Scanned};
use crate::{
    model::{Config, Dir, Estate, Unit},
    paths,
    read::{
        file,
        site::Site,
        terragrunt::{self, StackPart},
        walk::Walk,
    },
    report::{Diagnostic, Error, Finding, Result, Rule},
    resolve::Request,
};

/// The units under some folders.
pub struct Loaded {
    pub estates: Vec<Estate>,
    /// The folders that could not be read.
    pub failures: Vec<(PathBuf, Error)>,
    /// Warnings for stacks that are yet to be generated.
    pub ungenerated: Vec<Finding>,
    /// The folders that were asked for.
    pub roots: Vec<Dir>,
}

impl Loaded {
    pub fn units(&self) -> impl Iterator<Item = &Unit> {
        self.estates.iter().flat_map(|estate| &estate.units)
    }

    /// Whether a folder is one of those that were asked for, or under one.
    pub fn is_selected(&self, folder: &Path) -> bool {
        self.roots.iter().any(|root| folder.starts_with(&root.path))
    }
}

/// Loads every unit under `folders`, or under the current folder.
pub fn estates(context: &Context, folders: &[PathBuf]) -> Result<Loaded> {
    let roots = roots(context, folders)?;
    load(context, &Configs::new(context, &context.here.path), roots.clone(), roots)
}

/// Loads every unit under the current folder, and the rest of the estate that it lies in.
pub fn surrounding_estates(context: &Context) -> Result<Loaded> {
    let roots = roots(context, &[])?;
    let configs = Configs::new(context, &context.here.path);
    let config = configs.at(&context.here.path)?;
    let top = config.map(|config| config.dir.clone()).filter(|top| context.here.real.starts_with(&top.real));
    load(context, &configs, roots.iter().cloned().chain(top).collect(), roots)
}

fn roots(context: &Context, folders: &[PathBuf]) -> Result<Vec<Dir>> {
    let here = [PathBuf::from(".")];
    let roots = (if folders.is_empty() { &here } else { folders }).iter().map(|folder| {
        let dir =
            file::dir(&context.here.path.join(folder)).map_err(|cause| Error::argument(folder, "a folder", cause))?;
        // From inside Terragrunt's copy, the unit is meant.
        Ok(Site::locate(&dir, None)?.unit.dir)
    });
    roots.collect()
}

/// What one folder turned out to be.
struct Visit {
    dir: Dir,
    /// The folders that serve it as sources.
    sources: Vec<StackPart>,
    outcome: Outcome,
}

enum Outcome {
    NoUnit,
    Unit(Arc<Config>, Box<Unit>),
    Unreadable(Error),
    BadConfig(Error),
}

fn load(context: &Context, configs: &Configs<'_>, walked: Vec<Dir>, roots: Vec<Dir>) -> Result<Loaded> {
    let base = &context.here.path;
    let visits = map_in_order(Walk::new(walked, base), |folder| match folder {
        Ok(folder) => visit(&Site::own(folder, base), configs),
        Err(error) => Visit { dir: context.here.clone(), sources: Vec::new(), outcome: Outcome::Unreadable(error) },
    });

    let sources: HashSet<PathBuf> =
        visits.iter().flat_map(|visit| &visit.sources).map(|part| part.source.real.clone()).collect();
    let mut loaded = Loaded { estates: Vec::new(), failures: Vec::new(), ungenerated: Vec::new(), roots };
    let mut estates: BTreeMap<Arc<str>, Estate> = BTreeMap::new();
    let mut asked_for = false;
    for Visit { dir, sources: parts, outcome } in visits.into_iter().filter(|visit| !sources.contains(&visit.dir.real))
    {
        let selected = loaded.is_selected(&dir.path);
        loaded.ungenerated.extend(parts.iter().filter_map(ungenerated));
        asked_for |= selected && !matches!(outcome, Outcome::NoUnit);
        match outcome {
            Outcome::NoUnit => {}
            Outcome::Unit(config, unit) => {
                estates
                    .entry(config.file.clone())
                    .or_insert_with(|| Estate { config, units: Vec::new() })
                    .units
                    .push(*unit);
            }
            Outcome::BadConfig(error) if selected => return Err(error),
            Outcome::Unreadable(error) | Outcome::BadConfig(error) => loaded.failures.push((dir.path, error)),
        }
    }
    if !asked_for {
        let folders: Vec<String> = loaded.roots.iter().map(|root| paths::relative(base, &root.path)).collect();
        return Err(Error::NoUnits { folder: folders.join("`, `") });
    }
    loaded.estates.extend(estates.into_values());
    for estate in &mut loaded.estates {
        estate.units.sort_by(|a, b| a.dir.path.as_os_str().cmp(b.dir.path.as_os_str()));
    }
    Ok(loaded)
}

fn visit(site: &Site, configs: &Configs<'_>) -> Visit {
    let mut sources = Vec::new();
    let mut outcome = || {
        sources = terragrunt::stack_parts(&site.unit)?;
        let terragrunt = terragrunt::read(&site.unit)?;
        let source = terragrunt.iter().filter_map(|terragrunt| terragrunt.local_source.clone());
        sources.extend(
            source.filter(|dir| dir.real != site.unit.dir.real).map(|source| StackPart { source, missing: None }),
        );
        let scanned = Scanned::read(site, terragrunt.as_ref())?;
        if !scanned.is_unit() {
            return Ok(Outcome::NoUnit);
        }
        Ok(match configs.of(&site.unit) {
            Ok(config) => {
                let unit = scanned.resolve(&config, &Request::default(), false)?;
                Outcome::Unit(config, Box::new(unit))
            }
            Err(error) => Outcome::BadConfig(error),
        })
    };
    let outcome = outcome().unwrap_or_else(Outcome::Unreadable);
    Visit { dir: site.unit.dir.clone(), sources, outcome }
}

fn ungenerated(part: &StackPart) -> Option<Finding> {
    let label = part.missing.as_ref()?;
    let problem =
        Diagnostic::new(&label.place, format!("`{}` has not been generated, so it was not checked", label.value));
    Some(Rule::NotChecked.warning(problem.help("run `terragrunt stack generate` first")))
}
