use super::report;
use crate::{
    change::{self, Judged},
    cli::CheckPlanArgs,
    deployed,
    diagnostic::{Exit, Result, printable},
    write,
};

pub fn run(args: &CheckPlanArgs) -> Result<Exit> {
    let plan = deployed::plan::read(&args.file)?;
    if !plan.complete {
        tracing::warn!("this plan is targeted or defers changes, so a later one may do more");
    }
    for caution in change::cautions(&plan.changes) {
        tracing::warn!("{}", printable(&caution));
    }
    let judged: Vec<Judged> = plan
        .changes
        .iter()
        .filter_map(|change| change::judge(change, args.empty, &args.allow))
        .collect();
    for allowed in args.allow.iter().filter(|allowed| {
        !judged
            .iter()
            .any(|change| change::covers(allowed, &change.address))
    }) {
        tracing::warn!("`--allow {}` matches no change", printable(allowed));
    }
    write::stdout(&report::report(&judged))?;
    Ok(Exit::Differences.when(judged.iter().any(Judged::is_refused)))
}
