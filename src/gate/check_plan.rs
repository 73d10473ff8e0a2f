use std::path::Path;

use super::report;
use crate::{
    change::{self, Judged},
    deployed,
    diagnostic::{Diagnostic, Exit, Result, log},
    write,
};

pub fn run(file: &Path, empty: bool, allow: &[String]) -> Result<Exit> {
    let plan = deployed::plan::read(file)?;
    if !plan.complete {
        log::warning(&Diagnostic::general(
            "this plan is targeted or defers changes, so a later one may do more",
        ));
    }
    log::warnings(change::warnings(&plan.changes));
    let judged: Vec<Judged> = plan
        .changes
        .iter()
        .filter_map(|change| change::judge(change, empty, allow))
        .collect();
    for allowed in allow.iter().filter(|allowed| {
        !judged
            .iter()
            .any(|change| change::covers(allowed, &change.address))
    }) {
        log::warning(&Diagnostic::general(format!(
            "`--allow {allowed}` matches no change"
        )));
    }
    write::stdout(&report::report(&judged))?;
    Ok(Exit::Differences.when(judged.iter().any(Judged::is_refused)))
}
