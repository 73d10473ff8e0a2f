//! Says diagnostics on stderr. Errors and warnings go through here, and never straight to
//! `tracing`.

use std::borrow::Borrow;

use super::{Colours, Diagnostic, Error, Finding, Severity, layout};

/// The target of warnings that `-q` does not silence.
pub const ALWAYS: &str = "always";

pub fn error(error: &Error) {
    for problem in error.diagnostics().iter() {
        tracing::error!("{}", laid_out(problem, Severity::Error));
    }
}

/// Logs findings, and returns whether any is an error.
pub fn findings<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> bool {
    let colour = Colours::chosen().stderr;
    findings.into_iter().fold(false, |any, finding| {
        if finding.is_error() {
            tracing::error!("{}", finding.laid_out(colour));
        } else {
            tracing::warn!("{}", finding.laid_out(colour));
        }
        any || finding.is_error()
    })
}

pub fn warning(warning: &Diagnostic) {
    tracing::warn!("{}", laid_out(warning, Severity::Warning));
}

/// Logs a warning that `-q` does not silence.
pub fn warning_despite_quiet(warning: &Diagnostic) {
    tracing::warn!(target: ALWAYS, "{}", laid_out(warning, Severity::Warning));
}

pub fn warnings(warnings: impl IntoIterator<Item = impl Borrow<Diagnostic>>) {
    for each in warnings {
        warning(each.borrow());
    }
}

fn laid_out(diagnostic: &Diagnostic, severity: Severity) -> String {
    layout::lay_out(diagnostic, severity, None, Colours::chosen().stderr)
}
