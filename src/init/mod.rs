//! `genpeer init`: the files of a new estate.

mod starter;

use starter::{PARTS, Part};

use crate::{
    diagnostic::{Error, Exit, Result},
    load::Context,
    model::Target,
    model::paths,
    read::{self, Folder},
    settings::config,
    syntax::limits,
    syntax::text,
    write::{self, Action, Change},
};

const GITIGNORE: &str = ".gitignore";

const NEXT: &str = "
Next:
  1. Put your subscriptions and hubs in peering_config.json, and your own network in example/.
  2. genpeer lint
  3. cd example && terragrunt plan

Peerings that are deployed already must be adopted first: see `genpeer adopt --help`.
";

pub fn run(context: &Context) -> Result<Exit> {
    let here = Folder::list(&context.disk, context.here.clone(), &context.here.path)?;
    if !here.has(config::FILE_NAME)
        && !here.is_empty()
        && let Some(above) = read::config::nearest(&context.disk, &here.dir.path)?
    {
        return Err(Error::InsideEstate {
            config: paths::relative(&here.dir.path, &above),
        });
    }
    let (mut changes, mut report) = (Vec::new(), Vec::new());
    for part in PARTS {
        let name = if part.folder.is_empty() {
            part.files[0].0
        } else {
            part.folder
        };
        let missing = missing_files(part, &here)?;
        report.push(format!(
            "{} {name}\n",
            if missing.is_empty() {
                "kept   "
            } else {
                "created"
            }
        ));
        changes.extend(missing);
    }
    if let Some(change) = gitignore(&here)? {
        report.push(format!(
            "{} {GITIGNORE}\n",
            if here.has(GITIGNORE) {
                "added to"
            } else {
                "created"
            }
        ));
        changes.push(change);
    }
    for change in &changes {
        change
            .path
            .parent()
            .map_or(Ok(()), |folder| write::make_folder(folder, &change.shown))?;
    }
    write::apply(&changes)?;
    write::stdout(&(report.concat() + NEXT))?;
    Ok(Exit::Done)
}

/// The part's files that are not there. None if its folder holds code of the user's, which ours would join and break.
fn missing_files(part: &Part, here: &Folder) -> Result<Vec<Change>> {
    let path = here.dir.path.join(part.folder);
    let exists = here
        .disk
        .exists(&path)
        .map_err(|cause| Error::read(part.folder, cause))?;
    let folder = exists
        .then(|| Folder::list(&here.disk, here.disk.named_dir(&path), &here.dir.path))
        .transpose()?;
    if let Some(folder) = folder.as_ref().filter(|_| !part.folder.is_empty()) {
        for name in folder
            .files()
            .filter(|name| !name.starts_with('.') && Target::named(name).is_none())
        {
            let ours = part.files.iter().find(|(known, _)| *known == name);
            if ours.is_none_or(|(_, content)| {
                folder.read(name, limits::TERRAFORM_BYTES).ok().as_deref()
                    != Some(content.as_bytes())
            }) {
                return Ok(Vec::new());
            }
        }
    }
    let missing = part
        .files
        .iter()
        .filter(|(name, _)| !folder.as_ref().is_some_and(|folder| folder.has(name)));
    let changes = missing.map(|(name, content)| Change {
        path: path.join(name),
        shown: [part.folder, name].concat(),
        action: Action::Create(content.as_bytes().to_vec()),
    });
    Ok(changes.collect())
}

/// Adds the lines that `.gitignore` lacks, after all that it has.
fn gitignore(here: &Folder) -> Result<Option<Change>> {
    let old = here
        .has(GITIGNORE)
        .then(|| here.read(GITIGNORE, limits::SETTINGS_BYTES))
        .transpose()?;
    // git cannot read UTF-16, so such a file has had no effect and is safe to convert.
    let mut content = old
        .clone()
        .map(|old| {
            if text::is_utf16(&old) {
                text::to_utf8(old)
            } else {
                old
            }
        })
        .unwrap_or_default();
    let wanted = Target::ALL
        .map(Target::file_name)
        .into_iter()
        .chain([".terragrunt-cache/", ".terraform/"]);
    let has = |line: &str| {
        content
            .split(|&byte| byte == b'\n')
            .any(|known| known.trim_ascii() == line.as_bytes())
    };
    let lines: Vec<&str> = wanted.filter(|line| !has(line)).collect();
    if lines.is_empty() {
        return Ok(None);
    }
    let gap = match content.last() {
        None => "",
        Some(b'\n') => "\n",
        Some(_) => "\n\n",
    };
    content.extend(
        format!(
            "{gap}# Written by genpeer, Terragrunt and Terraform\n{}\n",
            lines.join("\n")
        )
        .bytes(),
    );
    let action = if old.is_some() {
        Action::Replace(content)
    } else {
        Action::Create(content)
    };
    Ok(Some(Change {
        path: here.disk.named_dir(&here.dir.path.join(GITIGNORE)).real,
        shown: GITIGNORE.to_owned(),
        action,
    }))
}
