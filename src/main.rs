use std::process::ExitCode;

use genpeer::{
    cli::{self, Cli, log},
    diagnostic::Exit,
    write,
};

fn main() -> ExitCode {
    let cli = Cli::from_environment();
    log::start(
        cli.as_ref().is_ok_and(|cli| cli.verbose > 0),
        cli.as_ref().is_ok_and(|cli| cli.quiet),
    );
    let outcome = match cli {
        Ok(cli) => cli::run(cli),
        Err(usage) if usage.use_stderr() => {
            // With stderr closed, the exit code is all that can be said.
            let _ = usage.print();
            Ok(Exit::Usage)
        }
        Err(help) => write::stdout(&help.to_string()).map(|()| Exit::Done),
    };
    outcome
        .inspect_err(genpeer::diagnostic::log::error)
        .unwrap_or(Exit::Failed)
        .into()
}
