use crate::{
    cli::CheckPlanArgs,
    compare::plan::{self, Judged},
    diagnostic::{Exit, Result, printable},
    read, render, write,
};

pub fn run(args: &CheckPlanArgs) -> Result<Exit> {
    let plan = read::plan::read(&args.file)?;
    if !plan.complete {
        tracing::warn!("this plan is targeted or defers changes, so a later one may do more");
    }
    for caution in plan::cautions(&plan.changes) {
        tracing::warn!("{}", printable(&caution));
    }
    let judged: Vec<Judged> = plan
        .changes
        .iter()
        .filter_map(|change| plan::judge(change, args.empty, &args.allow))
        .collect();
    for allowed in args.allow.iter().filter(|allowed| {
        !judged
            .iter()
            .any(|change| plan::covers(allowed, &change.address))
    }) {
        tracing::warn!("`--allow {}` matches no change", printable(allowed));
    }
    write::stdout(&render::plan::report(&judged))?;
    Ok(Exit::Differences.when(judged.iter().any(Judged::is_refused)))
}
