//! The environments for which one root is deployed: those that the config declares, or those that
//! its var files stand for.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::loader::Loader;
use crate::{
    diagnostic::{Diagnostic, Error, Located, Place, Result},
    eval::terraform::{Module, is_automatic, var_file_stem},
    model::{Config, Dir, paths},
    read::{Folder, terraform, terragrunt, variables::Variables},
    render,
    settings::{HclValue, environments::EnvironmentsEntry},
};

/// A file with one of these stems is named for its folder.
const GENERAL_STEMS: [&str; 3] = ["env", "terraform", "variables"];
/// Files with these names are passed beside another, which only the pipeline knows.
const SHARED_NAMES: [&str; 3] = ["common", "secrets", "shared"];

/// What Terraform is given when a root is deployed for one environment, or for its only one.
#[derive(Clone, Default)]
pub struct Deployment {
    pub name: Option<String>,
    /// Its var files. A declared one has its place in the config.
    pub var_files: Vec<(PathBuf, Option<Place>)>,
    /// `NAME=VALUE` for each `-var`.
    pub vars: Vec<String>,
    /// Environment variables.
    pub variables: Vec<(String, Located<String>)>,
    /// Var files of which it cannot be told when they are passed.
    pub doubtful_files: Vec<PathBuf>,
    pub is_declared: bool,
}

impl Deployment {
    /// The arguments that give Terraform its variables.
    pub fn arguments(&self) -> Vec<String> {
        let files = self
            .var_files
            .iter()
            .map(|(path, _)| format!("-var-file={}", path.display()));
        files
            .chain(self.vars.iter().map(|pair| format!("-var={pair}")))
            .collect()
    }

    /// Fails if the config names a var file that is not there.
    pub fn check_files(&self, loader: &Loader<'_>) -> Result<()> {
        let missing = self.var_files.iter().filter_map(|(path, declared)| {
            let declared = declared
                .as_ref()
                .filter(|_| !loader.context.disk.is_file(path))?;
            let cause = format!(
                "the var file `{}` does not exist",
                paths::relative(loader.base, path)
            );
            Some(
                Diagnostic::new(declared, cause)
                    .help("correct the path, which is relative to the unit, or narrow `units`"),
            )
        });
        Error::unless_empty(missing.collect())
    }
}

/// The environments that the config gives a folder, in the order of their names.
pub fn declared(config: &Config, dir: &Dir) -> Result<Vec<Deployment>> {
    if config.environments.is_empty() {
        return Ok(Vec::new());
    }
    let folder = config.folder(dir);
    let entries = config
        .environments
        .iter()
        .filter(|entry| entry.units.is_match(&folder, None));
    let mut named: Vec<_> = entries
        .flat_map(|entry| {
            entry
                .written
                .names
                .iter()
                .map(|name| (name, &entry.written))
        })
        .collect();
    named.sort_by_key(|(name, _)| &name.value);
    if let Some([(first, _), (second, _)]) = named.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let cause = format!(
            "`{folder}` is given the environment `{}` twice",
            first.value
        );
        let remedy = format!(
            "remove this or the one at {}, or narrow `units`",
            first.place
        );
        return Err(Diagnostic::new(&second.place, cause).help(remedy).into());
    }
    Ok(named
        .into_iter()
        .map(|(name, entry)| of_entry(entry, name, dir))
        .collect())
}

fn of_entry(entry: &EnvironmentsEntry, name: &str, dir: &Dir) -> Deployment {
    let unit = dir.path.file_name().unwrap_or_default().to_string_lossy();
    let fill = |text: &str| text.replace("{env}", name).replace("{unit}", &unit);
    let files = entry.var_files.iter().flatten();
    let vars = entry.vars.iter().map(|(name, value)| match &value.value {
        HclValue::Text(text) => format!("{name}={}", fill(text)),
        other => format!("{name}={}", fill(&render::hcl::value(other, 0))),
    });
    let variables = entry
        .env
        .iter()
        .map(|(name, text)| (name.clone(), Located::new(fill(text), &text.place)));
    Deployment {
        name: Some(name.to_owned()),
        var_files: files
            .map(|file| {
                (
                    path_clean::clean(dir.real.join(fill(file))),
                    Some(file.place.clone()),
                )
            })
            .collect(),
        vars: vars.collect(),
        variables: variables.collect(),
        doubtful_files: Vec::new(),
        is_declared: true,
    }
}

/// An environment for each var file of a plain root, in the order of their names. There is one
/// without a name if the root has no such files, or if they may be passed together.
pub fn found(loader: &Loader<'_>, root: &Folder, module: &Module) -> Result<Vec<Deployment>> {
    let mut files = Vec::new();
    let whole = (root.lacks_folders)
        .then(|| Folder::list(&root.disk, root.dir.clone(), loader.base))
        .transpose()?;
    var_files(loader, whole.as_ref().unwrap_or(root), true, &mut files)?;
    if !files.is_empty() {
        let variables = module.labels("variable");
        // One that cannot be read stays, so that its variables are unknown and say why.
        files.retain(|(_, path)| {
            Variables::names_in(&loader.terragrunt, path).is_none_or(|names| {
                2 * names
                    .iter()
                    .filter(|name| variables.contains(&***name))
                    .count()
                    > names.len()
            })
        });
    }
    files.sort();
    let is_shared = files
        .iter()
        .any(|(name, _)| SHARED_NAMES.contains(&&**name));
    if files.is_empty() || is_shared || files.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        let doubtful_files = files.into_iter().map(|(_, path)| path).collect();
        return Ok(vec![Deployment {
            doubtful_files,
            ..Deployment::default()
        }]);
    }
    let deployments = files.into_iter().map(|(name, path)| Deployment {
        name: Some(name),
        var_files: vec![(path, None)],
        ..Deployment::default()
    });
    Ok(deployments.collect())
}

/// Adds the var files that Terraform does not load by itself, each with its name, from a folder and
/// from those below it that have no code of their own.
fn var_files(
    loader: &Loader<'_>,
    folder: &Folder,
    is_root: bool,
    found: &mut Vec<(String, PathBuf)>,
) -> Result<()> {
    for file in folder.files().filter(|file| !file.starts_with('.')) {
        let Some(stem) = var_file_stem(file) else {
            continue;
        };
        if is_root && is_automatic(stem) {
            continue;
        }
        let name = match stem.trim_end_matches(".auto") {
            stem if GENERAL_STEMS.contains(&stem) => folder
                .dir
                .path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy(),
            stem => stem.into(),
        };
        found.push((name.into_owned(), folder.dir.path.join(file)));
    }
    for name in folder.folders().filter(|name| !name.starts_with('.')) {
        let below = |path: &Path| path.join(name);
        let dir = Dir {
            path: below(&folder.dir.path),
            real: below(&folder.dir.real),
        };
        let below = Folder::list(&folder.disk, dir, loader.base)?;
        if !terraform::has_code(&below) && terragrunt::config_name(&below).is_none() {
            var_files(loader, &below, false, found)?;
        }
    }
    Ok(())
}

/// Fails unless the environment that was asked for is one of `known`.
pub fn check_known(chosen: &str, known: &BTreeSet<&str>) -> Result<()> {
    if known.contains(chosen) {
        return Ok(());
    }
    let problem = Diagnostic::general(format!("no unit here has the environment `{chosen}`"));
    let problem = problem.known("environments", chosen, known.iter().copied());
    Err(problem
        .help("correct `--env` or `GENPEER_ENV`, or declare it under `environments` in the config")
        .into())
}
