use std::process::ExitCode;

use genpeer::{
    cli::{self, Cli, log},
    diagnostic::{self, Exit},
    read::Environment,
    write,
};

fn main() -> ExitCode {
    let cli = Cli::from_arguments();
    let environment = Environment::new(std::env::vars_os());
    log::start(
        cli.as_ref().is_ok_and(|cli| cli.verbose > 0),
        cli.as_ref().is_ok_and(|cli| cli.quiet),
        &environment,
    );
    let outcome = match cli {
        Ok(cli) => cli::run(cli, environment),
        Err(usage) if usage.use_stderr() => {
            // With stderr closed, the exit code is all that can be said.
            let _ = usage.print();
            Ok(Exit::Usage)
        }
        Err(help) => write::stdout(&help.to_string()).map(|()| Exit::Done),
    };
    outcome
        .inspect_err(diagnostic::log::error)
        .unwrap_or(Exit::Failed)
        .into()
}
