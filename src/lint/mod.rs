//! `genpeer lint`: the rules, and the formats of their findings.

mod formats;
mod rules;

use std::path::PathBuf;

pub use rules::{Coverage, cycles, isolation, link, not_checked, roots_not_checked, sorted, unit};

use crate::{
    diagnostic::{Exit, Result, log},
    load::{self, Context, Loaded},
    model::Unit,
    topology::Graph,
    write,
};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum LintFormat {
    #[default]
    Text,
    Json,
    Github,
    Sarif,
}

pub fn run(
    context: &Context,
    folders: &[PathBuf],
    format: LintFormat,
    deny_warnings: bool,
) -> Result<Exit> {
    let loaded = load::estates_to_lint(context, folders)?;
    let errors = loaded.errors();
    for error in &errors {
        log::error(error);
    }
    let failures = errors.iter().map(|error| error.diagnostics().len()).sum();
    let selected: Vec<&Unit> = loaded.selected_units().collect();
    log::warnings(selected.iter().flat_map(|unit| &unit.warnings));
    let (mut found, mut coverage) = (loaded.ungenerated.clone(), Coverage::default());
    let is_selected = |unit: &Unit| loaded.selects(unit);
    for estate in (loaded.estates.iter()).filter(|estate| estate.units.iter().any(is_selected)) {
        let graph = Graph::of(estate);
        found.extend(rules::estate(estate, &graph, &loaded));
        coverage.add(&graph, is_selected);
    }
    found.extend(not_checked(selected.iter().copied()));
    let found = sorted(found);
    let units = selected.iter().filter(|unit| unit.has_network);
    let unreadable = (loaded.failures.iter()).filter(|(folder, _)| loaded.is_selected(folder));
    let (units, unreadable) = (units.count(), unreadable.count());
    let paths = || formats::RepositoryPaths::new(context);
    write::stdout(&match format {
        LintFormat::Text => formats::text::report(&found, failures, units, unreadable, &coverage),
        LintFormat::Json => formats::json::report(&found, units),
        LintFormat::Github => formats::github::report(&found, &mut paths()),
        LintFormat::Sarif => formats::sarif::report(&found, unreadable == 0, &mut paths()),
    })?;
    let denied = found
        .iter()
        .any(|finding| finding.is_error() || deny_warnings);
    // The speed target against `find` and `cat` needs this: freeing a large estate piece by piece
    // takes a tenth of the run, and the process is about to end.
    std::mem::forget(loaded);
    Ok(Exit::Failed
        .when(unreadable > 0)
        .and(Exit::Findings.when(denied)))
}

/// Logs what keeps the model of the selected units from being what their authors meant, and returns
/// how that ends a run. The other lint rules do not: `adopt` is often what mends them.
pub fn check_model(loaded: &Loaded) -> Exit {
    let mut exit = Exit::Done;
    for error in loaded.errors() {
        log::error(error);
        exit = Exit::Failed;
    }
    let selected = || loaded.selected_units();
    log::warnings(selected().flat_map(|unit| &unit.warnings));
    let findings = sorted(
        selected()
            .flat_map(|unit| &unit.findings)
            .chain(&loaded.ungenerated)
            .cloned()
            .chain(not_checked(selected()))
            .collect(),
    );
    exit.and(Exit::Findings.when(log::findings(&findings)))
}
