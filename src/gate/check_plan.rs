use std::path::Path;

use super::report;
use crate::{
    change::{Allowed, Review},
    deployed::plan::Plan,
    diagnostic::{Diagnostic, Exit, Result, count, log},
    load::{self, Context},
    read::{self, site::Site},
    render::shell_word,
    syntax::Locator,
    write,
};

pub fn run(context: &Context, file: &Path, empty: bool, allow: &[String]) -> Result<Exit> {
    let (shown, bytes) = read::file::export(file)?;
    let plan = Plan::parse(&Locator::new(shown, &bytes))?;
    if !plan.complete {
        log::warning(&Diagnostic::general(
            "this plan is targeted or defers changes, so a later one may do more",
        ));
    }
    // The plan can be judged without the config, so a broken one stops nothing.
    let config = load::config_here(context).unwrap_or_else(|_| {
        log::warning(
            &Diagnostic::general(
                "the config cannot be read, so a hub's VNet is not told from any other",
            )
            .help("`genpeer lint` says why"),
        );
        None
    });
    let unit = config.as_ref().and_then(|config| {
        let site = Site::locate(&context.disk, &context.environment, &context.here, None).ok()?;
        Some(config.folder(&site.unit.dir))
    });
    let allowed = Allowed::new(allow);
    let (mut peerings, mut refused, mut gap) = (0, 0, "");
    for mut change in Review::new(&plan, empty, config.as_deref()).changes() {
        log::warnings(&change.warnings);
        if !change.is_peering && change.objection.is_none() {
            continue;
        }
        allowed.permit(unit.as_deref(), &mut change);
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
