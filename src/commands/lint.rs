use crate::{
    cli::{LintArgs, LintFormat, log},
    diagnostic::{Exit, Result},
    lint::{self, Escapes},
    load::{self, Context},
    render::findings,
    write,
};

pub fn run(context: &Context, args: &LintArgs) -> Result<Exit> {
    let loaded = load::estates(context, &args.folders)?;
    for error in loaded.errors() {
        log::error(error);
    }
    log::warnings(loaded.units().flat_map(|unit| &unit.notices));
    let found = lint::sorted(
        loaded
            .estates
            .iter()
            .flat_map(lint::estate)
            .chain(loaded.ungenerated.iter().cloned())
            .collect(),
    );
    let (units, unreadable) = (loaded.units().count(), loaded.failures.len());
    write::stdout(&match args.format {
        LintFormat::Text => {
            findings::text::report(&found, units, unreadable, &Escapes::count(loaded.units()))
        }
        LintFormat::Json => findings::json::report(&found, units),
        LintFormat::Github => findings::github::report(&found),
        LintFormat::Sarif => findings::sarif::report(&found, unreadable == 0),
    })?;
    let denied = found
        .iter()
        .any(|finding| finding.is_error() || args.deny_warnings);
    // The process is about to end, and freeing a large estate piece by piece takes a tenth of the run.
    std::mem::forget(loaded);
    Ok(Exit::Failed
        .when(unreadable > 0)
        .and(Exit::Findings.when(denied)))
}
