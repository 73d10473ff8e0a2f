//! Sets up stderr: which messages reach it, and whether they have colour.

use std::{fmt, io, io::IsTerminal};

use tracing::{Event, Level, Subscriber, field::Field};
use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    fmt::{FmtContext, FormatEvent, FormatFields, format::Writer},
    layer::SubscriberExt,
    registry::LookupSpan,
};

use crate::{
    diagnostic::{Colours, log::ALWAYS},
    read::Environment,
};

pub fn start(verbose: bool, quiet: bool, environment: &Environment) {
    let level = match (verbose, quiet) {
        (_, true) => LevelFilter::ERROR,
        (true, _) => LevelFilter::DEBUG,
        _ => LevelFilter::INFO,
    };
    let wanted = environment.setting("NO_COLOR").is_none();
    let colours = Colours {
        stdout: wanted && io::stdout().is_terminal(),
        stderr: wanted && io::stderr().is_terminal(),
    };
    colours.choose();
    // Reporting a failure to log would panic on the same closed stderr.
    let lines = tracing_subscriber::fmt::layer()
        .log_internal_errors(false)
        .event_format(Lines {
            colour: colours.stderr,
        })
        .with_writer(io::stderr);
    let filter = Targets::new()
        .with_default(level)
        .with_target(ALWAYS, LevelFilter::WARN);
    // It fails only if there is a subscriber already, which then does the job.
    let _ = tracing::subscriber::set_global_default(
        tracing_subscriber::registry().with(lines).with(filter),
    );
}

struct Lines {
    colour: bool,
}

impl<S, N> FormatEvent<S, N> for Lines
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        _: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let mut message = String::new();
        event.record(&mut |_: &Field, value: &dyn fmt::Debug| message = format!("{value:?}"));
        let (label, colour) = match *event.metadata().level() {
            // These come from `diagnostic::log`, which has laid them out with their own heading.
            Level::ERROR | Level::WARN => return writeln!(writer, "{message}"),
            Level::INFO => ("genpeer", "1;32"),
            _ => ("debug", "2"),
        };
        if self.colour {
            writeln!(writer, "\x1b[{colour}m{label}\x1b[0m: {message}")
        } else {
            writeln!(writer, "{label}: {message}")
        }
    }
}
