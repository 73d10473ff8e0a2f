//! Messages on stderr, in the form `error[rule]: message`.

use std::{fmt, io, io::IsTerminal};

use tracing::{Event, Level, Subscriber, field::Field};
use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    fmt::{FmtContext, FormatEvent, FormatFields, format::Writer},
    layer::SubscriberExt,
    registry::LookupSpan,
};

use crate::{diagnostic::log::ALWAYS, read::Environment};

pub fn start(verbose: bool, quiet: bool, environment: &Environment) {
    let level = match (verbose, quiet) {
        (_, true) => LevelFilter::ERROR,
        (true, _) => LevelFilter::DEBUG,
        _ => LevelFilter::INFO,
    };
    let colour = io::stderr().is_terminal() && environment.get("NO_COLOR").is_none();
    // Reporting a failure to log would panic on the same closed stderr.
    let lines = tracing_subscriber::fmt::layer()
        .log_internal_errors(false)
        .event_format(Lines { colour })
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
        let (mut message, mut rule) = (String::new(), String::new());
        event.record(
            &mut |field: &Field, value: &dyn fmt::Debug| match field.name() {
                "rule" => rule = format!("[{}]", format!("{value:?}").trim_matches('"')),
                _ => message = format!("{value:?}"),
            },
        );
        let (label, colour) = match *event.metadata().level() {
            Level::ERROR => ("error", "1;31"),
            Level::WARN => ("warning", "1;33"),
            Level::INFO => ("genpeer", "1;32"),
            _ => ("debug", "2"),
        };
        if self.colour {
            writeln!(writer, "\x1b[{colour}m{label}{rule}\x1b[0m: {message}")
        } else {
            writeln!(writer, "{label}{rule}: {message}")
        }
    }
}
