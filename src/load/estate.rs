use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use foldhash::HashSet;

use super::{
    Context,
    configs::Configs,
    parallel::map_in_order,
    visit::{Outcome, Visit},
};
use crate::{
    diagnostic::{Error, Finding, Result},
    model::paths,
    model::{Dir, Estate, Unit},
    read::{site::Site, terragrunt, walk::Walk},
};

/// The units under some folders.
pub struct Loaded {
    pub estates: Vec<Estate>,
    /// The folders that could not be read.
    pub failures: Vec<(PathBuf, Error)>,
    /// Warnings for stacks that are yet to be generated.
    pub ungenerated: Vec<Finding>,
    /// The folders that were asked for.
    roots: HashSet<PathBuf>,
}

impl Loaded {
    pub fn units(&self) -> impl Iterator<Item = &Unit> {
        self.estates.iter().flat_map(|estate| &estate.units)
    }

    /// Whether a folder is one of those that were asked for, or under one.
    pub fn is_selected(&self, folder: &Path) -> bool {
        folder.ancestors().any(|above| self.roots.contains(above))
    }

    /// Why folders that were asked for could not be read. The units of one bad config share one error.
    pub fn errors(&self) -> Vec<&Error> {
        let mut said = HashSet::default();
        let selected = self
            .failures
            .iter()
            .filter(|(folder, _)| self.is_selected(folder));
        selected
            .map(|(_, error)| error)
            .filter(|error| said.insert(error.to_string()))
            .collect()
    }
}

/// Loads every unit under `folders`, or under the current folder.
pub fn estates(context: &Context, folders: &[PathBuf]) -> Result<Loaded> {
    let roots = roots(context, folders)?;
    load(
        context,
        &Configs::new(context, &context.here.path),
        roots.clone(),
        &roots,
    )
}

/// Loads every unit under the current folder, and the rest of the estate that it lies in.
pub fn surrounding_estates(context: &Context) -> Result<Loaded> {
    let roots = roots(context, &[])?;
    let configs = Configs::new(context, &context.here.path);
    let here = &context.here;
    let top = configs
        .at(&here.path, here)?
        .map(|config| config.dir.clone());
    let top =
        top.filter(|top| here.path.starts_with(&top.path) || here.real.starts_with(&top.real));
    load(
        context,
        &configs,
        roots.iter().cloned().chain(top).collect(),
        &roots,
    )
}

fn roots(context: &Context, folders: &[PathBuf]) -> Result<Vec<Dir>> {
    let here = [PathBuf::from(".")];
    let roots = (if folders.is_empty() { &here } else { folders })
        .iter()
        .map(|folder| {
            let dir = context
                .disk
                .dir(&context.here.path.join(folder))
                .map_err(|cause| Error::argument(folder, "a folder", cause))?;
            // From inside Terragrunt's copy, the unit is meant.
            Ok(context.site(&dir, None)?.unit.dir)
        });
    roots.collect()
}

fn load(
    context: &Context,
    configs: &Configs<'_>,
    walked: Vec<Dir>,
    roots: &[Dir],
) -> Result<Loaded> {
    let base = &context.here.path;
    let terragrunt = terragrunt::Reader::new(&context.disk, &context.environment, base);
    let visits = map_in_order(
        Walk::new(&context.disk, walked, base),
        |folder| match folder {
            Ok(folder) => Visit::to(context, &Site::own(folder, base), configs, &terragrunt),
            Err(unlisted) => Visit::new(&unlisted.dir, Outcome::Unreadable(unlisted.error)),
        },
    );
    let sources: HashSet<PathBuf> = visits
        .iter()
        .flat_map(|visit| &visit.sources)
        .map(|dir| dir.real.clone())
        .collect();

    let mut loaded = Loaded {
        estates: Vec::new(),
        failures: Vec::new(),
        ungenerated: Vec::new(),
        roots: roots.iter().map(|root| root.path.clone()).collect(),
    };
    let mut estates: BTreeMap<Arc<str>, Estate> = BTreeMap::new();
    let (mut has_unit, mut bad_config) = (false, None);
    for visit in visits
        .into_iter()
        .filter(|visit| !sources.contains(&visit.dir.real))
    {
        let selected = || loaded.is_selected(&visit.dir.path);
        match &visit.outcome {
            Outcome::NoUnit => {}
            Outcome::BadConfig(error) => {
                bad_config = bad_config.or_else(|| selected().then(|| error.clone()))
            }
            Outcome::Unit(..) | Outcome::Unreadable(_) => has_unit = has_unit || selected(),
        }
        loaded.ungenerated.extend(visit.ungenerated);
        match visit.outcome {
            Outcome::NoUnit => {}
            Outcome::Unit(config, unit) => {
                let estate = estates
                    .entry(config.file.clone())
                    .or_insert_with(|| Estate {
                        config,
                        units: Vec::new(),
                        is_whole: false,
                    });
                estate.units.push(*unit);
            }
            Outcome::Unreadable(error) | Outcome::BadConfig(error) => {
                loaded.failures.push((visit.dir.path, error))
            }
        }
    }
    if !has_unit {
        let folders: Vec<String> = roots
            .iter()
            .map(|root| paths::relative(base, &root.path))
            .collect();
        return Err(bad_config.unwrap_or(Error::NoUnits {
            folder: folders.join("`, `"),
        }));
    }
    loaded.estates.extend(estates.into_values());
    for estate in &mut loaded.estates {
        estate
            .units
            .sort_by(|a, b| a.dir.path.as_os_str().cmp(b.dir.path.as_os_str()));
    }
    Ok(loaded)
}
