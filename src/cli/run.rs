//! Starts the command that the arguments name.

use std::{env, path::Path};

use clap::CommandFactory;

use super::{Cli, Command, schema};
use crate::{
    adopt,
    diagnostic::{Error, Exit, Result},
    drift,
    gate::check_plan,
    graph::{self, deps},
    hook, init, lint,
    load::Context,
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
        None => hook::run(context, &cli.generate),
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
