use std::path::Path;

use super::report;
use crate::{
    change::{self, Judged},
    deployed,
    diagnostic::{Exit, Result, printable},
    write,
};

pub fn run(file: &Path, empty: bool, allow: &[String]) -> Result<Exit> {
    let plan = deployed::plan::read(file)?;
    if !plan.complete {
        tracing::warn!("this plan is targeted or defers changes, so a later one may do more");
    }
    for caution in change::cautions(&plan.changes) {
        tracing::warn!("{}", printable(&caution));
    }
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
        tracing::warn!("`--allow {}` matches no change", printable(allowed));
    }
    write::stdout(&report::report(&judged))?;
    Ok(Exit::Differences.when(judged.iter().any(Judged::is_refused)))
}
