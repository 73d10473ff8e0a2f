//! `genpeer init` without dumps: a new estate with an example unit, or what an existing one lacks.

use super::{
    destination::Destination,
    gitignore,
    starter::{CONFIG, EXAMPLE, HOOK, MODULES, RETRY},
    upgrade,
};
use crate::{
    diagnostic::{Exit, Result},
    load::Context,
    write,
};

const NEXT: &str = "
Next:
  1. Put your subscriptions and hubs in peering_config.json, and your own network in example/.
  2. genpeer lint
  3. cd example && terragrunt plan

Peerings that are deployed already must be adopted first: see `genpeer adopt --help`.
";

const UPGRADE: &str = "
To bring the modules and the hook up to this version, run `genpeer init --upgrade`.
";

pub fn run(context: &Context) -> Result<Exit> {
    let destination = Destination::here(context, || false)?;
    let is_new = !destination.has_config();
    // In an existing estate, the retries would replace an `errors` block, and the example would
    // link to real hubs.
    let for_new = [&RETRY, &EXAMPLE].into_iter().filter(|_| is_new);
    let (mut changes, mut report) = (Vec::new(), Vec::new());
    for part in [&CONFIG, &HOOK].into_iter().chain(MODULES).chain(for_new) {
        let missing = destination.missing(part)?.unwrap_or_default();
        let done = if missing.is_empty() {
            "kept"
        } else {
            "created"
        };
        report.push(format!("{done:7} {}\n", part.name()));
        changes.extend(missing);
    }
    if let Some(change) = gitignore::change(&destination.top, &[])? {
        let exists = destination.top.has(gitignore::FILE_NAME);
        let done = if exists { "added to" } else { "created" };
        report.push(format!("{done} {}\n", change.shown));
        changes.push(change);
    }
    // The config goes last, so that the estate still counts as new after a run that was killed.
    changes.sort_by_key(|change| change.shown == CONFIG.name());
    destination.apply(changes)?;
    if is_new {
        report.push(NEXT.to_owned());
    } else if upgrade::has_outdated_file(&destination) {
        report.push(UPGRADE.to_owned());
    }
    write::stdout(&report.concat())?;
    Ok(Exit::Done)
}
