use std::path::Path;

use super::report;
use crate::{
    change::{Allowed, Review},
    deployed::plan::Plan,
    diagnostic::{Diagnostic, Exit, Result, count, log},
    read,
    render::shell_word,
    syntax::Locator,
    write,
};

pub fn run(file: &Path, empty: bool, allow: &[String]) -> Result<Exit> {
    let (shown, bytes) = read::file::export(file)?;
    let plan = Plan::parse(&Locator::new(shown, &bytes))?;
    if !plan.complete {
        log::warning(&Diagnostic::general(
            "this plan is targeted or defers changes, so a later one may do more",
        ));
    }
    let allowed = Allowed::new(allow);
    let (mut peerings, mut refused, mut gap) = (0, 0, "");
    for mut change in Review::new(&plan, empty, None).changes() {
        log::warnings(&change.warnings);
        if !change.is_peering && change.objection.is_none() {
            continue;
        }
        allowed.permit(None, &mut change);
        peerings += usize::from(change.is_peering);
        refused += usize::from(change.is_refused());
        gap = "\n";
        let allow = format!("pass --allow {}", shell_word(&change.address));
        write::stdout(&report::lines(&change, &allow))?;
    }
    for unused in allowed.unused() {
        log::warning(&Diagnostic::general(format!(
            "`--allow {unused}` matches no change"
        )));
    }
    let peerings = count(peerings, "change");
    write::stdout(&match refused {
        0 => format!("{gap}The plan passes, with {peerings} to peerings.\n"),
        _ => format!(
            "{gap}The plan fails: {} refused, with {peerings} to peerings.\n",
            count(refused, "change")
        ),
    })?;
    Ok(Exit::Differences.when(refused > 0))
}
