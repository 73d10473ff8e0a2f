//! A file for each command. Each one loads, has the pure parts do the work, and writes.

mod adopt;
mod check_plan;
mod deps;
mod drift;
mod generate;
mod graph;
mod init;
mod lint;
mod schema;

use std::{env, path::Path};

use clap::CommandFactory;

use crate::{
    cli::{Cli, Command, log},
    diagnostic::{Error, Exit, Result},
    load::{Context, Loaded},
    model::Dir,
    read, write,
};

pub fn run(cli: Cli) -> Result<Exit> {
    let here = enter(cli.directory.as_deref())?;
    let from_environment = || env::var_os("GENPEER_CONFIG").filter(|path| !path.is_empty());
    let config = (cli.config.map(|path| (path, "`--config`")))
        .or_else(|| Some((from_environment()?.into(), "`GENPEER_CONFIG`")));
    let context = &Context { here, config };
    match cli.command {
        None => generate::run(context, &cli.generate),
        Some(Command::Lint(args)) => lint::run(context, &args),
        Some(Command::Adopt(args)) => adopt::run(context, &args),
        Some(Command::Drift { dumps, format }) => drift::run(context, &dumps, format),
        Some(Command::CheckPlan(args)) => check_plan::run(&args),
        Some(Command::Graph { format }) => graph::run(context, format),
        Some(Command::Deps) => deps::run(context),
        Some(Command::Init) => init::run(context),
        Some(Command::Schema { file }) => schema::run(file),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "genpeer", &mut script);
            write::stdout(&String::from_utf8_lossy(&script)).map(|()| Exit::Done)
        }
    }
}

/// The folder to run in. A symlink in `-C` is kept in its path, as Terragrunt keeps it in a unit's.
fn enter(directory: Option<&Path>) -> Result<Dir> {
    let Some(directory) = directory else {
        return read::file::current_dir()
            .map_err(|cause| Error::argument(Path::new("."), "the current folder", cause));
    };
    let dir = std::path::absolute(directory).and_then(|path| read::file::dir(&path));
    dir.and_then(|dir| env::set_current_dir(directory).map(|()| dir))
        .map_err(|cause| Error::argument(directory, "`-C`", cause))
}

/// Logs what keeps the model of the selected units from being what their authors meant, and returns how that ends a
/// run. The other lint rules do not: `adopt` is often what mends them.
fn check_model(loaded: &Loaded) -> Exit {
    let mut exit = Exit::Done;
    for error in loaded.errors() {
        log::error(error);
        exit = Exit::Failed;
    }
    let selected = || {
        loaded
            .units()
            .filter(|unit| loaded.is_selected(&unit.dir.path))
    };
    log::warnings(selected().flat_map(|unit| &unit.notices));
    let findings = crate::lint::sorted(
        selected()
            .flat_map(|unit| &unit.findings)
            .chain(&loaded.ungenerated)
            .cloned()
            .collect(),
    );
    exit.and(Exit::Findings.when(log::findings(&findings)))
}
